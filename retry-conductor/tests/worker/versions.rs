use std::time::Duration;

use method_retry_conductor::TaskResult;
use method_retry_conductor_test_server::{Fault, Options, Route, Status, TestServer, Version};
use serde_json::json;

use crate::harness::*;

#[tokio::test]
async fn every_version_gets_every_result_once() {
    for version in Version::ALL {
        let server = TestServer::start(version).await;
        server.schedule_copies(30, job());
        // One attempt: finding that `update-v2` is missing must not use a retry.
        let summary =
            finish(&server, runner(client(&server).update_retry(attempts(1)), 1, echo())).await;

        assert_eq!((summary.delivered, summary.undelivered), (30, 0), "{version:?}");
        assert!(
            server
                .tasks()
                .iter()
                .all(|task| task.status == Status::Completed && task.poll_count == 1)
        );
        let tried = if version >= Version::V3_FIRST_UPDATE_V2 { 30 } else { 1 };
        assert_eq!(server.exchanges(Route::UpdateV2).len(), tried, "{version:?}");
        assert!(server.exchanges(Route::Ack).is_empty());
    }
}

#[tokio::test]
async fn in_progress_comes_back_on_every_version_and_claims_nothing() {
    for version in Version::ALL {
        let server = TestServer::start(version).await;
        let worker = worker(|task| async move {
            Ok(match task.poll_count {
                1 => TaskResult::in_progress(Duration::ZERO).with_output(json!({ "page": 2 })),
                _ => TaskResult::completed(task.output_data),
            })
        });
        let task = outcome_on(&server, job(), worker).await;
        assert_eq!((task.poll_count, task.output()), (2, json!({ "page": 2 })), "{version:?}");
        assert_eq!(server.exchanges(Route::UpdateV2).len(), 1, "{version:?}");
    }
}

#[test]
fn a_callback_delay_is_rounded_up() {
    let seconds = |delay| TaskResult::in_progress(delay).callback_after_seconds;
    assert_eq!([0, 1, 1000, 1001].map(Duration::from_millis).map(seconds), [0, 1, 1, 2]);
}

#[tokio::test]
async fn an_ack_keeps_a_slow_task_from_a_second_worker() {
    let unacked_timeout = Duration::from_secs(2);
    let server = TestServer::start(Options { unacked_timeout, ..Version::V2.into() }).await;
    let id = server.schedule(job());
    let worker = worker(move |_| async move {
        tokio::time::sleep(unacked_timeout + Duration::from_millis(300)).await;
        Ok(TaskResult::completed(()))
    });
    finish(&server, runner(client(&server), 2, worker).ack(true)).await;
    assert_eq!((server.task(&id).poll_count, server.exchanges(Route::Ack).len()), (1, 1));
}

#[tokio::test]
async fn a_false_ack_skips_the_task() {
    let (server, gate) = (TestServer::start(Version::V2).await, Gate::new());
    gate.open();
    server.fail_next(Route::Ack, [Fault::status(429), Fault::reply(200, "false")]);
    let (refused, accepted) = (server.schedule(job()), server.schedule(job()));
    let runner = runner(client(&server), 1, gate.worker()).ack(true);
    run_until(&server, runner, |server| server.progress().finished == 1).await;
    assert_eq!(gate.entered.all(), [accepted]);
    assert_eq!(server.task(&refused).status, Status::InProgress);
}

#[tokio::test]
async fn an_ack_that_fails_strands_nothing() {
    for (version, faults, polls) in [
        (Version::V2, vec![Fault::DropReply], 1),
        (Version::V2, vec![Fault::status(400)], 2),
        (Version::CURRENT, vec![], 1),
    ] {
        let server = TestServer::start(version).await;
        server.fail_next(Route::Ack, faults);
        let id = server.schedule(job());
        finish(&server, runner(client(&server), 1, echo()).ack(true)).await;
        assert_eq!(
            (server.task(&id).status, server.task(&id).poll_count),
            (Status::Completed, polls)
        );
    }
}
