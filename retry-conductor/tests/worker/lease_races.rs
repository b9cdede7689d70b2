//! An extension rewrites its task's row, and would undo a result that arrives meanwhile.

use std::time::Duration;

use futures_util::future::join_all;
use method_retry::RetryOptions;
use method_retry_conductor::{TaskResult, TaskResultStatus};
use method_retry_conductor_test_server::{Fault, Options, Route, Status, TestServer};

use crate::harness::*;

async fn with_window(millis: u64) -> (TestServer, String) {
    let extension_window = Duration::from_millis(millis);
    let server = TestServer::start(Options { extension_window, ..Options::default() }).await;
    let id = server.schedule(brief_job());
    (server, id)
}

fn is_extending(server: &TestServer) -> bool {
    server.tasks()[0].extensions_in_flight > 0
}

async fn assert_stands(server: &TestServer, status: Status) {
    server.until(|server| !is_extending(server)).await;
    let task = &server.tasks()[0];
    assert_eq!((task.status, task.raced_results), (status, 0));
}

#[tokio::test]
async fn the_test_server_undoes_a_result_that_races_an_extension() {
    let ((server, id), gate) = (with_window(2000).await, Gate::new());
    let mut result = TaskResult::new(TaskResultStatus::Completed);
    (result.task_id, result.workflow_instance_id) = (id.clone(), server.task(&id).workflow_id);
    let other_client = client(&server).build().unwrap();
    let test = async {
        server.until(is_extending).await;
        other_client.update(&result).await.unwrap();
        server.until(|server| server.task(&id).lease_extensions > 0).await;
        let task = server.task(&id);
        assert_eq!((task.status, task.raced_results), (Status::InProgress, 1));
        gate.open();
    };
    runner(client(&server), UNCHAINED, gate.worker()).run(test).await.unwrap();
}

#[tokio::test]
async fn a_result_waits_for_extensions_even_if_each_outlasts_the_period() {
    join_all([100, 800].map(|window| async move {
        let (server, _) = with_window(window).await;
        assert_eq!(release_when(&server, is_extending).await.delivered, 1);
        assert_stands(&server, Status::Completed).await;
    }))
    .await;
}

#[tokio::test]
async fn a_result_gives_an_unanswered_extension_time_to_end() {
    let ((server, _), gate) = (with_window(100).await, Gate::new());
    let test = async {
        server.until(is_extending).await;
        server.close_connections();
        gate.open();
    };
    runner(client(&server), UNCHAINED, gate.worker()).run(test).await.unwrap();
    assert_stands(&server, Status::Completed).await;
}

#[tokio::test]
async fn a_hand_back_at_shutdown_waits_for_the_extension() {
    let ((server, _), gate) = (with_window(200).await, Gate::new());
    let runner = runner(client(&server), UNCHAINED, gate.worker()).grace_period(Duration::ZERO);
    run_until(&server, runner, is_extending).await;
    assert_stands(&server, Status::Scheduled).await;
}

#[tokio::test]
async fn no_extension_starts_while_a_result_is_in_flight() {
    let server = server().await;
    server.fail_next(Route::Update, [Fault::DelayReply(Duration::from_secs(1))]);
    server.schedule(brief_job());
    finish(&server, runner(client(&server), UNCHAINED, echo())).await;
    let sent = server.exchanges(Route::Update)[0].received;
    assert!(server.exchanges(Route::Lease).iter().all(|extension| extension.received < sent));
}

#[tokio::test]
async fn an_extension_that_hangs_does_not_stop_the_others() {
    let ((server, id), gate) = (with_window(1).await, Gate::new());
    server.fail_next(Route::Lease, [Fault::DelayReply(Duration::from_secs(3))]);
    let test = async {
        server.until(|server| server.task(&id).lease_extensions == 1).await;
        gate.open();
    };
    runner(client(&server), UNCHAINED, gate.worker()).run(test).await.unwrap();
    assert!(server.task(&id).lease_extensions > 1);
    assert_stands(&server, Status::Completed).await;
}

#[tokio::test]
async fn a_lease_is_extended_after_in_progress_only_if_that_did_not_arrive() {
    join_all([(Fault::DropReply, false), (Fault::status(503), true)].map(
        |(fault, is_ours)| async move {
            let server = server().await;
            server.fail_next(Route::Update, [fault]);
            server.schedule(brief_job());
            let worker = worker(|_| async { Ok(TaskResult::in_progress(Duration::MAX)) });
            let slow = RetryOptions::builder().initial_interval(Duration::from_secs(3)).build();
            let runner = runner(client(&server).update_retry(slow), UNCHAINED, worker);
            run_until(&server, runner, |server| !server.exchanges(Route::Update).is_empty()).await;
            let sent = server.exchanges(Route::Update)[0].received;
            let extensions = server.exchanges(Route::Lease);
            assert_eq!(extensions.iter().any(|extension| extension.received > sent), is_ours);
        },
    ))
    .await;
}
