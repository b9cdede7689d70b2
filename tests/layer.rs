//! The tower layer.

#![cfg(feature = "tower")]

mod support;

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::sync::Arc;
use std::task::{Context, Poll};

use http::{Method, Request, Response};
use method_retry::tower::{Idempotent, RetryLayer};
use method_retry::{RetryError, StopReason};
use support::{ApiError, Flaky, every, ms, secs};
use tower::{BoxError, Layer, Service, ServiceBuilder, ServiceExt, service_fn};

fn layer() -> RetryLayer {
    RetryLayer::new(every(10).maximum_attempts(3).attempt_timeout(secs(5)).build())
}

fn request(method: Method) -> Request<String> {
    Request::builder().method(method).body("body".to_owned()).unwrap()
}

async fn send(
    flaky: &Flaky,
    request: Request<String>,
) -> Result<Response<usize>, RetryError<ApiError>> {
    let service = service_fn(|request: Request<String>| {
        assert_eq!(request.body(), "body");
        async { flaky.call().await.map(Response::new) }
    });
    layer().layer(service).oneshot(request).await
}

#[tokio::test(start_paused = true)]
async fn only_an_idempotent_request_is_repeated() {
    for method in [Method::GET, Method::HEAD, Method::PUT, Method::DELETE, Method::OPTIONS] {
        assert_eq!(send(&Flaky::new(2), request(method)).await.unwrap().into_body(), 3);
    }
    for method in [Method::POST, Method::PATCH] {
        let error = send(&Flaky::new(1), request(method.clone())).await.unwrap_err();
        assert_eq!((error.reason(), error.attempts()), (StopReason::NonRetryable, 1));
        let error =
            send(&Flaky::new(0).taking(secs(9)), request(method.clone())).await.unwrap_err();
        assert_eq!((error.reason(), error.attempts()), (StopReason::TimedOut, 1));

        let mut keyed = request(method);
        keyed.extensions_mut().insert(Idempotent);
        assert_eq!(send(&Flaky::new(1), keyed).await.unwrap().into_body(), 2);
    }
}

#[tokio::test(start_paused = true)]
async fn a_request_can_override_the_layer() {
    let (flaky, mut patient) = (Flaky::always(), request(Method::GET));
    patient.extensions_mut().insert(every(500).build());
    send(&flaky, patient).await.unwrap_err();
    assert_eq!(flaky.waits(), [500, 1000]);

    let (flaky, mut invalid) = (Flaky::new(0), request(Method::GET));
    invalid.extensions_mut().insert(every(500).maximum_interval(ms(1)).build());
    assert_eq!(send(&flaky, invalid).await.unwrap_err().reason(), StopReason::InvalidOptions);
    assert_eq!(flaky.attempts(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_retryable_status_is_retried_and_the_last_response_returned() {
    for (method, status, hint, waits) in [
        (Method::GET, 503, "soon", &[10, 20][..]),
        (Method::GET, 429, "2", &[2000, 2000]),
        (Method::GET, 404, "2", &[]),
        (Method::GET, 200, "2", &[]),
        (Method::POST, 503, "2", &[]),
    ] {
        let clock = Flaky::new(0);
        let service = service_fn(|_| {
            let response = Response::builder().status(status).header("retry-after", hint);
            ready(Ok::<_, Infallible>(response.body(clock.hit().unwrap()).unwrap()))
        });
        let response = layer().layer(service).oneshot(request(method)).await.unwrap();
        assert_eq!((response.status().as_u16(), *response.body()), (status, waits.len() + 1));
        assert_eq!(clock.waits(), waits);
    }
}

#[tokio::test(start_paused = true)]
async fn each_attempt_waits_until_the_service_is_ready() {
    let flaky = Arc::new(Flaky::new(1).taking(ms(100)));
    let server = flaky.clone();
    // `concurrency_limit` panics if it is called without `poll_ready`.
    let service = ServiceBuilder::new().layer(layer()).concurrency_limit(1).service_fn(move |_| {
        let server = server.clone();
        async move { Ok::<_, BoxError>(Response::new(server.call().await?)) }
    });
    let calls = [service.clone(), service].map(|it| tokio::spawn(it.oneshot(request(Method::GET))));
    for call in calls {
        call.await.unwrap().unwrap();
    }
    assert_eq!(flaky.starts(), [0, 100, 200]);
}

/// Ready until its first call, and broken afterwards.
#[derive(Clone)]
struct Breaks(Arc<Flaky>);

impl Service<Request<String>> for Breaks {
    type Response = Response<usize>;
    type Error = ApiError;
    type Future = Ready<Result<Response<usize>, ApiError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), ApiError>> {
        Poll::Ready(if self.0.attempts() == 0 { Ok(()) } else { Err(ApiError::Status(0)) })
    }

    fn call(&mut self, _: Request<String>) -> Self::Future {
        ready(self.0.hit().map(Response::new))
    }
}

#[tokio::test(start_paused = true)]
async fn a_broken_service_is_not_used_again() {
    let service = layer().layer(Breaks(Arc::new(Flaky::always())));
    for attempts in [2, 0] {
        let error = service.clone().oneshot(request(Method::GET)).await.unwrap_err();
        assert_eq!((error.reason(), error.attempts()), (StopReason::NonRetryable, attempts));
        assert_eq!(error.last_error(), Some(&ApiError::Status(0)));
    }
}

#[tokio::test(start_paused = true)]
async fn a_status_is_a_failure_type_to_lists_and_hooks() {
    let options = every(1).do_not_retry(["500"]).on_retry(|retry| {
        assert_eq!(retry.failure_type(), "503");
        assert_eq!(retry.error().unwrap().to_string(), "503: Service Unavailable");
    });
    let flaky = Flaky::new(2);
    let service = service_fn(|_| {
        ready(
            Response::builder()
                .status(flaky.hit().map_or(503, |_| 500))
                .body(())
                .map_err(BoxError::from),
        )
    });
    let response =
        RetryLayer::new(options.build()).layer(service).oneshot(request(Method::GET)).await;
    assert_eq!((response.unwrap().status().as_u16(), flaky.attempts()), (500, 3));
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_stays_one_for_a_request_that_is_sent_once() {
    let flaky = Flaky::always().with(ApiError::CalledOff);
    assert_eq!(
        send(&flaky, request(Method::POST)).await.unwrap_err().reason(),
        StopReason::Cancelled
    );
}

#[tokio::test(start_paused = true)]
async fn a_request_is_dropped_when_its_call_ends() {
    let held = Arc::new(());
    let service = service_fn(|_| ready(Ok::<_, Infallible>(Response::new(()))));
    let mut call = std::pin::pin!(layer().layer(service).call(Request::new(held.clone())));
    call.as_mut().await.unwrap();
    assert_eq!(Arc::strong_count(&held), 1);
}
