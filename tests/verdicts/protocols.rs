//! A protocol's default is kept through wrappers, and can be overruled.

use std::convert::Infallible;
use std::future::ready;

use http::{HeaderMap, Request, Response, StatusCode};
use method_retry::http::StatusError;
use method_retry::tower::RetryLayer;
use method_retry::{Failure, FailureClass, StopReason, method_retry, retry_if};
use tonic::Status;
use tower::{Layer, ServiceExt, service_fn};

use crate::errors::Fatal;
use crate::support::{Flaky, every};

/// The error for this status, with `Retry-After: 30`.
fn status(code: u16) -> StatusError {
    let headers = HeaderMap::from_iter([(http::header::RETRY_AFTER, 30.into())]);
    StatusError::check(StatusCode::from_u16(code).unwrap(), &headers).unwrap_err()
}

#[derive(Debug, thiserror::Error, Failure)]
enum Derived {
    #[error("status")]
    Status(#[from] StatusError),
}

#[derive(Debug, thiserror::Error)]
enum Clear {
    #[error(transparent)]
    Status(#[from] StatusError),
}

#[tokio::test(start_paused = true)]
async fn a_status_means_the_same_in_any_error() {
    macro_rules! each {
        ($($type:ty),*) => {$(
            assert_stopped!($type: status(404));
            assert_waits!(30, $type: status(429));
            assert_stopped!($type: status(503), do_not_retry = ["503"]);
            assert_retried!($type: status(403), retry_only = ["403"]);
            assert_stopped!($type: status(503), retry_only = ["403"]);
        )*};
    }
    each!(StatusError, Derived, Clear, anyhow::Error);
}

#[tokio::test(start_paused = true)]
async fn a_default_yields_to_retry_only_and_classify() {
    assert_stopped!(Status: Status::unauthenticated(""));
    assert_retried!(Status: Status::unauthenticated(""), retry_only = ["Unauthenticated"]);
    assert_waits!(30, StatusError: status(403), retry_only = ["403"]);
    assert_retried!(Derived: status(403), classify = |_, _| Some(FailureClass::Retryable));
    assert_stopped!(Derived: status(403), classify = |_, _| None);
    assert_stopped!(Derived: status(403), retry_if = |_| true);
    assert_stopped!(anyhow::Error: anyhow::anyhow!(status(403)).context(Fatal), retry_only = ["403"]);
}

#[tokio::test(start_paused = true)]
async fn a_true_closure_overrules_a_default_and_keeps_the_hint() {
    let (options, clock) = (every(1).maximum_attempts(2).build(), Flaky::new(0));
    retry_if(&options, || ready(Err::<(), _>(status(403))), |_| true).await.unwrap_err();
    assert_eq!(clock.elapsed(), 30_000);
}

#[tokio::test(start_paused = true)]
async fn the_layer_retries_only_a_listed_status() {
    let layer = RetryLayer::new(every(1).maximum_attempts(3).retry_only(["403"]).build());
    for (method, code, requests) in
        [("GET", 403, 3), ("GET", 404, 1), ("GET", 503, 1), ("GET", 200, 1), ("POST", 403, 1)]
    {
        let count = Flaky::new(0);
        let service = service_fn(|_| {
            let response = Response::builder().status(code).body(count.hit().unwrap());
            ready(Ok::<_, Infallible>(response.unwrap()))
        });
        let request = Request::builder().method(method).body(()).unwrap();
        let response = layer.layer(service).oneshot(request).await.unwrap();
        assert_eq!((response.status().as_u16(), *response.body()), (code, requests));
    }
}
