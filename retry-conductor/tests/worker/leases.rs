use std::time::Duration;

use futures_util::future::join_all;
use method_retry_conductor_test_server::{Fault, Options, Route, Status, TestServer, Version};
use serde_json::json;

use crate::harness::*;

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
            server.until(|server| !server.exchanges(Route::Lease).is_empty()).await;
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
    let server = server().await;
    let id = server.schedule(brief_job());
    release_when(&server, |server| server.task(&id).lease_extensions > 0).await;
    let heartbeat: serde_json::Value =
        serde_json::from_slice(&server.exchanges(Route::Lease)[0].body).unwrap();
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
        let sent = server.exchanges(Route::Lease).len();
        tokio::time::sleep(Duration::from_secs(1)).await;
        assert_eq!(server.exchanges(Route::Lease).len(), sent);
    };
    runner(client(&server), 1, echo()).run(test).await.unwrap();
    assert!(server.task(&id).lease_extensions > 0);
}

#[tokio::test]
async fn tasks_that_wait_for_a_slot_keep_their_leases_through_faults_and_shutdown() {
    let server = TestServer::start(Options { surplus: 1, ..Options::default() }).await;
    server.fail_next(Route::Lease, [Fault::status(500), Fault::status(400), Fault::DropRequest]);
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

#[tokio::test]
async fn extensions_go_on_after_a_gateway_answers_in_the_servers_place() {
    let spring_gateway = Fault::reply(404, r#"{"status":404,"error":"Not Found"}"#);
    let faults = [Fault::page(404), Fault::status(404), spring_gateway, Fault::redirect(302)];
    join_all(faults.map(|fault| async {
        let server = server().await;
        // More than one extension's attempts.
        server.fail_next(Route::Lease, vec![fault; 9]);
        let id = server.schedule(brief_job());
        release_when(&server, |server| server.task(&id).lease_extensions >= 2).await;
        assert_eq!(server.task(&id).status, Status::Completed);
    }))
    .await;
}

#[tokio::test]
async fn a_server_that_cannot_extend_a_lease_is_asked_once() {
    for version in [Version::V2, Version::V3_WITHOUT_LEASES] {
        let (server, gate) = (TestServer::start(version).await, Gate::new());
        server.schedule(brief_job());
        let test = async {
            server.until(|server| !server.exchanges(Route::Lease).is_empty()).await;
            a_moment().await;
            let sent = server.exchanges(Route::Lease).len();
            tokio::time::sleep(Duration::from_secs(1)).await;
            assert_eq!(server.exchanges(Route::Lease).len(), sent);
            gate.open();
        };
        runner(client(&server), UNCHAINED, gate.worker()).run(test).await.unwrap();
    }
}

#[tokio::test]
async fn update_v2_is_probed_once_whatever_comes_of_it() {
    let cases = [
        (Version::CURRENT, None),
        (Version::V3_WITHOUT_UPDATE_V2, None),
        (Version::CURRENT, Some(Fault::status(503))),
        (Version::CURRENT, Some(Fault::DropRequest)),
    ];
    join_all(cases.map(|(version, fault)| async move {
        let (server, gate) = (TestServer::start(version).await, Gate::new());
        server.fail_next(Route::UpdateV2, fault);
        server.schedule_copies(3, brief_job());
        let test = async {
            server
                .until(|server| server.tasks().iter().all(|task| task.lease_extensions >= 3))
                .await;
            gate.open();
        };
        runner(client(&server), 4, gate.worker()).run(test).await.unwrap();
        assert_eq!(server.exchanges(Route::UpdateV2).len(), 1);
    }))
    .await;
}
