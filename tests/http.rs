//! HTTP failures, against a real server on loopback.

#![cfg(feature = "reqwest")]

mod support;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::extract::{Path, State};
use axum::{Router, routing::get};
use http::{HeaderMap, StatusCode};
use method_retry::http::{ResponseExt, StatusError, is_retryable_status, retry_after};
use method_retry::{Failure, RetryError, RetryOptions, StopReason, method_retry, retry};
use support::{Flaky, every, ms, secs};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;

fn client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

#[method_retry(initial_interval_ms = 1, maximum_attempts = 3)]
async fn fetch(url: &str) -> anyhow::Result<String> {
    Ok(client().get(url).send().await?.error_for_retry()?.text().await?)
}

async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

/// Answers the first request with `status` and the hint, and later ones with success.
async fn serve(status: u16, hint: &str) -> (String, Arc<Flaky>) {
    async fn answer(
        State(flaky): State<Arc<Flaky>>,
        Path((status, hint)): Path<(u16, String)>,
    ) -> impl axum::response::IntoResponse {
        let status = StatusCode::from_u16(flaky.hit().map_or(status, |_| 200)).unwrap();
        (status, [("retry-after", hint)], "hello")
    }
    let (flaky, (listener, url)) = (Arc::new(Flaky::new(1)), listen().await);
    let router = Router::new().route("/{status}/{hint}", get(answer)).with_state(flaky.clone());
    tokio::spawn(axum::serve(listener, router).into_future());
    (format!("{url}/{status}/{hint}"), flaky)
}

#[tokio::test]
async fn a_429_waits_for_its_hint() {
    let (url, server) = serve(429, "1").await;
    assert_eq!(fetch(&url).await.unwrap(), "hello");
    assert!(server.waits()[0] >= 1000);

    let (url, _) = serve(429, "7200").await;
    assert_eq!(fetch(&url).detailed().await.unwrap_err().reason(), StopReason::RetryAfterTooLong);
}

#[tokio::test]
async fn a_503_is_retried_and_a_404_is_not() {
    assert_eq!(fetch(&serve(503, "malformed").await.0).await.unwrap(), "hello");
    let (url, server) = serve(404, "0").await;
    let error: StatusError = fetch(&url).await.unwrap_err().downcast().unwrap();
    assert_eq!((error.status, server.attempts()), (StatusCode::NOT_FOUND, 1));

    let listed = RetryOptions::builder().do_not_retry(["503"]).build();
    let error = fetch(&serve(503, "0").await.0).with_options(&listed).await.unwrap_err();
    assert_eq!(error.reason(), StopReason::NonRetryable);
}

/// The failure type of a reqwest error, and how often it was attempted out of two.
async fn classify(url: &str) -> (String, u32) {
    let json = || async { client().get(url).send().await?.error_for_status()?.json::<u8>().await };
    let error: RetryError<_> =
        retry(&every(1).maximum_attempts(2).build(), json).await.unwrap_err();
    (error.last_error().unwrap().failure_type().to_owned(), error.attempts())
}

/// Writes `reply` to each connection and resets it, or with `None` leaves it hanging.
async fn misbehave(reply: Option<&'static str>) -> String {
    let (listener, url) = listen().await;
    tokio::spawn(async move {
        let mut held = Vec::new();
        while let Ok((mut socket, _)) = listener.accept().await {
            _ = socket.read(&mut [0; 4096]).await;
            match reply {
                Some("") => socket.set_zero_linger().unwrap(),
                Some(reply) => _ = socket.write_all(reply.as_bytes()).await,
                None => held.push(socket),
            }
        }
    });
    url
}

#[tokio::test]
async fn reqwest_errors_are_retried_when_the_network_is_at_fault() {
    let closed = listen().await.1;
    let truncated = "HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n1";
    let looping = "HTTP/1.1 302 Found\r\nlocation: /\r\nconnection: close\r\n\r\n";
    let unavailable = "HTTP/1.1 503 Unavailable\r\nconnection: close\r\n\r\n";
    for (url, name, attempts) in [
        (closed, "Connect", 2),
        (misbehave(Some("")).await, "Request", 2),
        (misbehave(Some(truncated)).await, "Body", 2),
        (misbehave(Some(unavailable)).await, "503", 2),
        (misbehave(Some(looping)).await, "Redirect", 1),
        (serve(200, "0").await.0, "Decode", 1),
        (serve(404, "0").await.0, "404", 1),
        ("not a url".to_owned(), "Builder", 1),
    ] {
        assert_eq!(classify(&url).await, (name.to_owned(), attempts));
    }
}

#[tokio::test]
async fn a_hung_connection_is_cut() {
    let url = misbehave(None).await;
    let error =
        fetch(&url).with_options(&every(1).attempt_timeout(ms(30)).build()).await.unwrap_err();
    assert_eq!((error.reason(), error.attempts()), (StopReason::TimedOut, 3));
    let own = client().get(&url).timeout(ms(30)).send().await.unwrap_err();
    assert_eq!((own.failure_type(), own.is_non_retryable()), ("Timeout", false));
}

#[cfg(feature = "tower")]
#[tokio::test]
async fn the_layer_wraps_a_reqwest_client() {
    use tower::{Layer, ServiceExt};

    let service = method_retry::tower::RetryLayer::new(every(1).build()).layer(client());
    let request = client().get(serve(503, "0").await.0).build().unwrap();
    assert_eq!(service.clone().oneshot(request).await.unwrap().status(), 200);
    let url = misbehave(Some("")).await;
    let error = service.oneshot(client().post(url).build().unwrap()).await.unwrap_err();
    assert_eq!(error.attempts(), 1);
}

fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
    (pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))).collect()
}

#[test]
fn a_hint_is_seconds_or_a_date() {
    let sent = "Sun, 06 Nov 1994 08:49:37 GMT";
    for (hint, expected) in [
        (" 120 ", Some(secs(120))),
        ("99999999999999999999999", Some(secs(u64::MAX))),
        ("Sun, 06 Nov 1994 08:50:07 GMT", Some(secs(30))),
        ("Sunday, 06-Nov-94 08:50:07 GMT", Some(secs(30))),
        ("Sun Nov  6 08:50:07 1994", Some(secs(30))),
        ("Sun, 06 Nov 1994 08:00:00 GMT", Some(Duration::ZERO)),
        ("-5", None),
        ("1.5", None),
        ("", None),
        ("tomorrow", None),
    ] {
        assert_eq!(
            retry_after(&headers(&[("retry-after", hint), ("date", sent)])),
            expected,
            "{hint}"
        );
    }
    let year_2100 = SystemTime::UNIX_EPOCH + secs(4_102_444_800);
    let undated =
        retry_after(&headers(&[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")])).unwrap();
    assert!(undated.abs_diff(year_2100.duration_since(SystemTime::now()).unwrap()) < secs(600));
}

#[test]
fn statuses_follow_rfc_9110() {
    let retryable = |code: &u16| is_retryable_status(StatusCode::from_u16(*code).unwrap());
    assert_eq!(
        (100..=511).filter(retryable).collect::<Vec<_>>(),
        [408, 425, 429, 500, 502, 503, 504, 507, 509]
    );
    let too_large =
        |headers| StatusError::check(StatusCode::PAYLOAD_TOO_LARGE, &headers).unwrap_err();
    assert!(too_large(headers(&[])).is_non_retryable());
    assert!(!too_large(headers(&[("retry-after", "1")])).is_non_retryable());
    assert_eq!(StatusError::check(StatusCode::NOT_MODIFIED, &headers(&[])), Ok(()));
}
