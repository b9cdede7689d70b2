use std::time::Duration;

use method_retry_conductor::{ClientBuilder, RequestError};
use method_retry_conductor_test_server::{Fault, Options, Route, TestServer};

use crate::harness::*;

pub const KEY: (&str, &str) = ("key-id", "key-secret");

pub async fn orkes(token_uses: u64) -> TestServer {
    TestServer::start(Options { credentials: Some(KEY), token_uses, ..Options::default() }).await
}

pub fn authenticated(server: &TestServer) -> ClientBuilder {
    client(server).credentials(KEY.0, KEY.1)
}

#[tokio::test]
async fn an_expired_token_is_renewed_without_using_a_retry() {
    let server = orkes(5).await;
    server.schedule_copies(20, job());
    let summary =
        finish(&server, runner(authenticated(&server).update_retry(attempts(1)), 1, echo())).await;
    assert_eq!((summary.delivered, summary.undelivered, summary.failed_polls), (20, 0, 0));
    assert!(server.exchanges(Route::Token).len() >= 5);
}

#[tokio::test]
async fn concurrent_requests_share_one_renewal() {
    let server = orkes(30).await;
    let client = authenticated(&server).build().unwrap();
    for tokens in [1, 2] {
        let logs = (0..30).map(|_| client.log("some-task", "line"));
        futures_util::future::try_join_all(logs).await.unwrap();
        assert_eq!(server.exchanges(Route::Token).len(), tokens);
    }
}

#[tokio::test]
async fn an_old_token_is_renewed_before_it_is_refused() {
    let server = orkes(u64::MAX).await;
    let client = authenticated(&server).token_lifetime(Duration::from_millis(50)).build().unwrap();
    client.log("some-task", "first").await.unwrap();
    a_moment().await;
    client.log("some-task", "second").await.unwrap();
    let logs = server.exchanges(Route::Other);
    assert_eq!(logs.len(), 2);
    assert_ne!(logs[0].token, logs[1].token);
}

#[tokio::test]
async fn a_failed_token_request_is_retried() {
    let server = orkes(u64::MAX).await;
    server.fail_next(Route::Token, [Fault::status(503), Fault::DropReply, Fault::status(404)]);
    authenticated(&server).build().unwrap().log("some-task", "line").await.unwrap();
    assert_eq!(server.exchanges(Route::Token).len(), 4);
}

#[tokio::test]
async fn a_server_without_tokens_is_asked_once() {
    let server = server().await;
    server.schedule_copies(5, job());
    assert_eq!(finish(&server, runner(authenticated(&server), 2, echo())).await.delivered, 5);
    assert_eq!(server.exchanges(Route::Token).len(), 1);
    assert_eq!(server.exchanges(Route::Poll)[0].token, None);
}

#[tokio::test]
async fn refusals_say_what_was_refused() {
    let server = orkes(0).await;
    let log = async |client: ClientBuilder| {
        client.build().unwrap().log("some-task", "line").await.unwrap_err()
    };

    let error = log(client(&server).credentials(KEY.0, "wrong")).await;
    assert_eq!(error.to_string(), "the server refused the key and secret with 401 Unauthorized");
    assert_eq!(server.exchanges(Route::Token).len(), 1);

    assert!(matches!(
        log(authenticated(&server).request_retry(attempts(1))).await,
        RequestError::TokenRefused
    ));
    assert_eq!(server.exchanges(Route::Other).len(), 2, "one replay");

    server.fail_next(Route::Other, [Fault::reply(403, r#"{"error":"ACCESS_DENIED"}"#)]);
    assert_eq!(log(authenticated(&server)).await.to_string(), "the reply was 403 Forbidden");
    assert_eq!(server.exchanges(Route::Other).len(), 3, "no replay");
}

#[tokio::test]
async fn neither_token_nor_secret_follows_a_redirect() {
    let elsewhere = server().await;
    for route in [Route::Token, Route::Other] {
        let server = orkes(u64::MAX).await;
        let location = format!("{}/token", elsewhere.url());
        server.fail_always(route, Fault::with_header(307, "location", &location));
        let error =
            authenticated(&server).build().unwrap().log("some-task", "line").await.unwrap_err();
        assert!(matches!(error, RequestError::Gateway { status, .. } if status == 307), "{error}");
    }
    assert_eq!(elsewhere.connections(), 0);
}
