//! Requests that the server answers with 500 and will never accept.

use method_retry_conductor::{Client, TaskResult, TaskResultStatus};
use method_retry_conductor_test_server::{Fault, Route, Status, TestServer, Version};

use crate::harness::*;

#[tokio::test]
async fn canceled_ends_the_task_at_once_on_a_server_that_lacks_it() {
    for (version, slots, status) in [
        (Version::V3_FIRST_UPDATE_V2, 1, Status::FailedWithTerminalError),
        (Version::V3_WITHOUT_UPDATE_V2, UNCHAINED, Status::FailedWithTerminalError),
        (Version::CURRENT, UNCHAINED, Status::Canceled),
    ] {
        let server = TestServer::start(version).await;
        let id = server.schedule(job().retries(1));
        let (worker, rescued) =
            rescuing(worker(|_| async { Ok(TaskResult::new(TaskResultStatus::Canceled)) }));
        finish(&server, runner(Client::builder(server.url()), slots, worker)).await;
        let refused = usize::from(status != Status::Canceled);
        assert_eq!((server.task(&id).status, rescued.count()), (status, refused));
        assert_eq!(server.exchanges(Route::Update).len(), 1 + refused);
    }
}

#[tokio::test]
async fn an_empty_log_line_is_not_sent() {
    let server = server().await;
    Client::new(server.url()).unwrap().log("some-task", "").await.unwrap();
    assert_eq!(server.connections(), 0);
}

#[tokio::test]
async fn only_a_request_that_arrived_whole_is_given_up() {
    for (message, delivered) in [
        ("JSON parse error: Document nesting depth (1001) exceeds the maximum", 0),
        ("JSON parse error: Unexpected end-of-input", 1),
        ("Connection is not available, request timed out", 1),
    ] {
        let server = server().await;
        let body = serde_json::json!({ "status": 500, "message": message, "retryable": false });
        server.fail_next(Route::Update, [Fault::reply(500, &body.to_string())]);
        server.schedule(job());
        let summary = release_when(&server, |server| server.progress().in_progress == 1).await;
        assert_eq!((summary.delivered, summary.undelivered), (delivered, 1 - delivered));
    }
}
