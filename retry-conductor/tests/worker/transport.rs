use method_retry_conductor::RequestError;
use method_retry_conductor_test_server::{Fault, Route};

use crate::harness::*;

#[tokio::test]
async fn connections_are_reused() {
    let server = server().await;
    server.schedule_copies(1000, job());
    assert_eq!(finish(&server, runner(client(&server), 32, echo())).await.delivered, 1000);
    // The pool may open a spare while one is on its way back.
    assert!(server.connections() <= 3 * 32, "{} connections", server.connections());
}

#[tokio::test]
async fn a_connection_closed_while_idle_costs_no_attempt() {
    let server = server().await;
    let client = client(&server).request_retry(attempts(1)).build().unwrap();
    client.log("some-task", "before").await.unwrap();
    server.close_connections();
    a_moment().await;
    client.log("some-task", "after").await.unwrap();
    assert_eq!(server.connections(), 2);
}

#[tokio::test]
async fn a_reply_that_closes_its_connection_is_read() {
    let server = server().await;
    server.fail_always(Route::Other, Fault::with_header(200, "connection", "close"));
    let client = client(&server).request_retry(attempts(1)).build().unwrap();
    for _ in 0..3 {
        client.log("some-task", "line").await.unwrap();
    }
    assert_eq!(server.connections(), 3);
}

#[tokio::test]
async fn a_reply_past_the_limit_is_refused() {
    let server = server().await;
    let sized = |bytes| Fault::reply(200, &"x".repeat(bytes));
    server.fail_next(Route::Other, [sized(1001), Fault::EndlessReply, sized(1000)]);
    let client = client(&server).max_reply_size(1000).build().unwrap();
    for _ in 0..2 {
        let error = client.log("some-task", "line").await.unwrap_err();
        assert!(matches!(error, RequestError::ReplyTooLarge { limit: 1000 }), "{error:?}");
    }
    client.log("some-task", "line").await.unwrap();
}

#[tokio::test]
async fn a_task_id_cannot_change_the_path() {
    let server = server().await;
    let client = client(&server).build().unwrap();
    assert!(matches!(client.log("..", "line").await, Err(RequestError::InvalidName)));
    client.log("../a?b", "line").await.unwrap();
    assert_eq!(server.exchanges(Route::Other)[0].target, "/api/tasks/..%2Fa%3Fb/log");
}
