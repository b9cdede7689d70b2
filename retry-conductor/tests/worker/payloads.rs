use std::time::Duration;

use method_retry_conductor::TaskResult;
use method_retry_conductor_test_server::{Fault, NewTask, Options, Route, Status, TestServer};
use serde_json::{Value, json};

use crate::auth::{authenticated, orkes};
use crate::harness::*;

fn kibibytes(count: usize) -> Value {
    json!({ "blob": "x".repeat(count * 1024) })
}

#[tokio::test]
async fn large_payloads_travel_through_storage_without_the_token() {
    let server = orkes(u64::MAX).await;
    for route in [Route::Location, Route::Download, Route::Upload] {
        server.fail_next(route, [Fault::status(503)]);
    }
    let input = kibibytes(3073);
    let id = server.schedule(NewTask::new(JOB, &input));
    finish(&server, runner(authenticated(&server), 1, echo())).await;

    let task = server.task(&id);
    assert_eq!((task.status, task.output()), (Status::Completed, json!({})));
    assert!(server.payload(&task.output_path.unwrap()) == Some(input));
    for route in [Route::Download, Route::Upload] {
        let tokens: Vec<_> =
            server.exchanges(route).into_iter().map(|exchange| exchange.token).collect();
        assert_eq!(tokens, [None, None]);
    }
}

#[tokio::test]
async fn the_threshold_counts_the_output_alone() {
    for (threshold, uploads) in [(r#"{"n":1}"#.len(), 0), (r#"{"n":1}"#.len() - 1, 1)] {
        let server = server().await;
        server.schedule(job());
        finish(&server, runner(client(&server).external_output_threshold(threshold), 1, echo()))
            .await;
        assert_eq!(server.exchanges(Route::Upload).len(), uploads);
    }
}

#[tokio::test]
async fn a_task_never_runs_on_the_placeholder_input() {
    let location = |uri: &str| Fault::reply(200, &json!({ "uri": uri }).to_string());
    for (route, fault, reason) in [
        (Route::Location, Fault::reply(200, "{}"), "the server has no external payload storage"),
        (
            Route::Location,
            location("file:///input.json"),
            "the reply is not an HTTP location for the payload",
        ),
        (Route::Download, Fault::status(403), "the reply was 403 Forbidden"),
        (Route::Download, Fault::reply(200, "[1]"), "the reply is not a JSON object"),
    ] {
        let server = server().await;
        server.fail_always(route, fault);
        let external = job().field("externalInputPayloadStoragePath", json!("some/input.json"));
        let task = outcome_on(&server, external, echo()).await;
        assert_eq!(task.status, Status::Failed);
        assert_eq!(
            task.reason.unwrap(),
            format!("could not download the task's payload: {reason}")
        );
    }
}

#[tokio::test]
async fn an_output_that_cannot_be_uploaded_is_sent_inline() {
    for storage in [false, true] {
        let server = TestServer::start(Options { storage, ..Options::default() }).await;
        server.fail_always(Route::Upload, Fault::status(403));
        let id = server.schedule(job());
        finish(&server, runner(client(&server).external_output_threshold(0), 1, echo())).await;
        assert_eq!(
            (server.task(&id).output(), server.task(&id).output_path),
            (json!({ "n": 1 }), None)
        );
    }
}

#[tokio::test]
async fn an_output_that_the_server_would_discard_is_handed_over() {
    let (worker, rescued) =
        rescuing(worker(|_| async { Ok(TaskResult::completed(kibibytes(10240))) }));
    let task = outcome(job(), worker).await;
    assert_eq!(task.status, Status::FailedWithTerminalError);
    assert_eq!(
        task.reason.unwrap(),
        "the output is 10485771 bytes, more than max_output_size, 10485760 bytes"
    );
    assert!(Value::from(rescued.all().remove(0).1.output_data) == kibibytes(10240));
}

#[tokio::test]
async fn saved_output_comes_back_from_storage() {
    let server = server().await;
    let id = server.schedule(job());
    let worker = worker(|task| async move {
        Ok(match task.output_data.get("blob") {
            None => TaskResult::in_progress(Duration::ZERO).with_output(kibibytes(2)),
            Some(blob) => TaskResult::completed(blob.as_str().map(str::len)),
        })
    })
    .with_pre_ack(|task| task.poll_count != 2);
    finish(&server, runner(client(&server).external_output_threshold(1024), 1, worker)).await;
    assert_eq!(server.task(&id).output(), json!({ "result": 2048 }));
    assert_eq!(server.exchanges(Route::Upload).len(), 1);
}

#[tokio::test]
async fn a_batch_may_be_larger_than_the_reply_limit() {
    let server =
        TestServer::start(Options { external_above: usize::MAX, ..Options::default() }).await;
    server.schedule_copies(16, NewTask::new(JOB, &kibibytes(4200)));
    let worker = worker(|task| async move {
        Ok(TaskResult::completed(task.input_data["blob"].as_str().map(str::len)))
    });
    let summary = finish(&server, runner(client(&server), 16, worker)).await;
    assert_eq!((summary.delivered, summary.failed_polls), (16, 0));
    assert!(server.tasks().iter().all(|task| task.output()["result"] == 4200 * 1024));
}
