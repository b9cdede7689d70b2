//! Which statuses are retried.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::{Router, routing::get};
use http::StatusCode;
use method_retry::http::{ResponseExt, StatusError, is_retryable_status};
use method_retry::{Failure, RetryOptions, StopReason, method_retry};

use super::hints::headers;
use super::{classify, client, fetch};
use crate::socket::listen;
use crate::support::Flaky;

/// Answers the first request with `status` and the hint, and later ones with success.
async fn serve(status: u16, hint: &str) -> (String, Arc<Flaky>) {
    async fn answer(
        State(flaky): State<Arc<Flaky>>,
        Path((status, hint)): Path<(u16, String)>,
    ) -> impl axum::response::IntoResponse {
        let status = StatusCode::from_u16(flaky.hit().map_or(status, |_| 200)).unwrap();
        (status, [("retry-after", hint)], "hello")
    }
    let (flaky, (listener, address)) = (Arc::new(Flaky::new(1)), listen().await);
    let router = Router::new().route("/{status}/{hint}", get(answer)).with_state(flaky.clone());
    tokio::spawn(axum::serve(listener, router).into_future());
    (format!("http://{address}/{status}/{hint}"), flaky)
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

#[tokio::test]
async fn the_status_errors_of_reqwest_follow_the_same_rule() {
    let (url, server) = serve(404, "0").await;
    assert_eq!((classify(&client(), &url).await, server.attempts()), (("404".into(), 1), 1));
    let (url, server) = serve(503, "0").await;
    assert_eq!((classify(&client(), &url).await, server.attempts()), (("Decode".into(), 2), 2));
}

#[tokio::test]
async fn the_body_of_a_failed_response_can_be_read() {
    #[method_retry(initial_interval_ms = 1, maximum_attempts = 3)]
    async fn explained(url: &str) -> anyhow::Result<()> {
        let response = client().get(url).send().await?;
        if let Err(status) = response.error_for_retry_ref() {
            return Err(anyhow::Error::new(status).context(response.text().await?));
        }
        Ok(())
    }
    let (url, server) = serve(400, "0").await;
    let error = explained(&url).await.unwrap_err();
    assert!(format!("{error:#}").starts_with("hello: HTTP status 400 Bad Request"));
    assert_eq!(server.attempts(), 1);

    let (url, server) = serve(429, "0.25").await;
    explained(&url).await.unwrap();
    assert!(server.waits()[0] >= 250);
}

#[cfg(feature = "tower")]
#[tokio::test]
async fn the_layer_wraps_a_reqwest_client() {
    use tower::{Layer, ServiceExt};

    let service =
        method_retry::tower::RetryLayer::new(crate::support::every(1).build()).layer(client());
    let request = client().get(serve(503, "0").await.0).build().unwrap();
    assert_eq!(service.clone().oneshot(request).await.unwrap().status(), 200);
    let url = crate::socket::Server::resetting().await.url("http");
    let error = service.oneshot(client().post(url).build().unwrap()).await.unwrap_err();
    assert_eq!(error.attempts(), 1);
}

#[tokio::test]
async fn retry_only_decides_how_many_requests_the_server_sees() {
    let options = RetryOptions::builder().retry_only(["403"]).build();
    for (status, requests) in [(403, 2), (404, 1), (503, 1)] {
        let (url, server) = serve(status, "0").await;
        let result = fetch(&url).with_options(&options).await;
        assert_eq!((result.is_ok(), server.attempts()), (requests == 2, requests), "{status}");
    }
}
