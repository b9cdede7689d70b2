use std::time::Duration;

use futures_util::future::join_all;
use method_retry_conductor_test_server::{
    Fault, NewTask, Options, Route, Status, TestServer, Version,
};
use serde_json::json;

use crate::harness::*;

/// Tells the worker of a 1 s lease that the server does not enforce, so that no stall can end it.
fn brief_job() -> NewTask {
    job().field("responseTimeoutSeconds", json!(1))
}

#[tokio::test]
async fn a_task_outlives_its_response_timeout() {
    let versions = [Version::V3_WITHOUT_UPDATE_V2, Version::V3_FIRST_UPDATE_V2, Version::CURRENT];
    join_all(versions.map(|version| async move {
        let (server, gate) = (TestServer::start(version).await, Gate::new());
        let id = server.schedule(job().response_timeout_seconds(4));
        let test = async {
            server.until(|_| gate.entered.count() == 1).await;
            tokio::time::sleep(Duration::from_millis(4500)).await;
            gate.open();
        };
        runner(client(&server), 2, gate.worker()).run(test).await.unwrap();
        let task = server.task(&id);
        assert_eq!((task.status, task.poll_count), (Status::Completed, 1), "{version:?}");
    }))
    .await;
}

#[tokio::test]
async fn a_server_that_would_requeue_the_task_is_not_made_to() {
    for version in [Version::V2, Version::V3_WITHOUT_LEASES] {
        let (server, gate) = (TestServer::start(version).await, Gate::new());
        let id = server.schedule(brief_job());
        let test = async {
            server.until(|server| !server.exchanges(Route::Update).is_empty()).await;
            a_moment().await;
            assert_eq!(server.task(&id).status, Status::InProgress, "{version:?}");
            gate.open();
        };
        runner(client(&server), 2, gate.worker()).run(test).await.unwrap();
        assert_eq!((server.task(&id).status, server.task(&id).poll_count), (Status::Completed, 1));
    }
}

#[tokio::test]
async fn a_current_server_gets_both_real_ids() {
    let (server, gate) = (server().await, Gate::new());
    let id = server.schedule(brief_job());
    let test = async {
        server.until(|server| server.task(&id).lease_extensions > 0).await;
        gate.open();
    };
    runner(client(&server), 2, gate.worker()).run(test).await.unwrap();
    let heartbeat: serde_json::Value =
        serde_json::from_slice(&server.exchanges(Route::Update)[0].body).unwrap();
    let workflow = server.task(&id).workflow_id;
    assert_eq!(
        heartbeat,
        json!({ "taskId": id, "workflowInstanceId": workflow, "status": "IN_PROGRESS", "extendLease": true })
    );
}

#[tokio::test]
async fn the_lease_is_kept_until_the_result_is_delivered_and_no_longer() {
    let server = server().await;
    server.fail_next(Route::UpdateV2, [Fault::with_header(503, "retry-after", "2")]);
    let id = server.schedule(brief_job());
    let test = async {
        server.until_finished().await;
        tokio::time::sleep(Duration::from_secs(1)).await;
        let sent = server.exchanges(Route::Update).len();
        tokio::time::sleep(Duration::from_secs(1)).await;
        assert_eq!(server.exchanges(Route::Update).len(), sent);
    };
    runner(client(&server), 1, echo()).run(test).await.unwrap();
    assert!(server.task(&id).lease_extensions > 0);
}

#[tokio::test]
async fn tasks_that_wait_for_a_slot_keep_their_leases_through_faults_and_shutdown() {
    let server = TestServer::start(Options { surplus: 1, ..Options::default() }).await;
    server.fail_next(Route::Update, [Fault::status(500), Fault::status(400), Fault::DropRequest]);
    server.schedule_copies(2, brief_job());
    let gate = Gate::new();
    let run = run_until(&server, runner(client(&server), 1, gate.worker()), |_| {
        gate.entered.count() == 1
    });
    let (summary, ()) = tokio::join!(run, async {
        server.until(|server| server.tasks().iter().all(|task| task.lease_extensions >= 2)).await;
        gate.open();
    });
    assert_eq!(summary.delivered, 2);
}

#[tokio::test]
async fn without_extension_a_hung_task_times_out() {
    let (server, gate) = (server().await, Gate::new());
    let id = server.schedule(job().response_timeout_seconds(1));
    let test = async {
        server.until_finished().await;
        gate.open();
    };
    runner(client(&server), 1, gate.worker()).extend_leases(false).run(test).await.unwrap();
    assert_eq!((server.task(&id).status, server.task(&id).lease_extensions), (Status::TimedOut, 0));
}
