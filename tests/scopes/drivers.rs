//! A scope means the same to every way of calling the library.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use method_retry::{
    RetryError, RetryOptions, RetryOptionsBuilder, RetryScope, method_retry, retry, retry_blocking,
    retry_if, retry_with,
};
use tokio_util::sync::CancellationToken;

use crate::support::{ApiError, Flaky, every, secs};
use crate::{cap, due_in, stopping_in};

type Reply = Result<usize, ApiError>;

#[method_retry(options = options)]
async fn annotated(flaky: &Flaky, options: &RetryOptions) -> Reply {
    flaky.call().await
}

#[method_retry(options = options)]
fn blocking(flaky: &Flaky, options: &RetryOptions) -> Reply {
    flaky.hit()
}

#[method_retry]
trait Service {
    #[method_retry(initial_interval_secs = 1)]
    async fn ask(&self) -> Reply;
}

impl Service for &Flaky {
    async fn ask(&self) -> Reply {
        self.call().await
    }
}

const DRIVERS: &[&str] = &[
    "async",
    "stub",
    "closure",
    "classifier",
    "lent state",
    "session",
    #[cfg(feature = "stream")]
    "stream",
    #[cfg(feature = "tower")]
    "layer",
    "blocking",
    "blocking closure",
    "blocking session",
];

async fn drive(driver: &str, flaky: &Flaky, options: &RetryOptions) -> Reply {
    let detailed = match driver {
        "async" => return annotated(flaky, options).await,
        "blocking" => return blocking(flaky, options),
        "stub" => return ServiceStub::builder(flaky).options(options).build().unwrap().ask().await,
        "closure" => retry(options, || flaky.call()).await,
        "classifier" => retry_if(options, || flaky.call(), |_| true).await,
        "lent state" => retry_with(options, &mut (), |_| flaky.call()).await,
        "blocking closure" => retry_blocking(options, || flaky.hit()),
        "session" | "blocking session" => {
            let mut session = options.session().unwrap();
            loop {
                let waited = match flaky.hit() {
                    Ok(value) => return Ok(value),
                    Err(error) if driver == "session" => session.retry(error).await,
                    Err(error) => session.retry_blocking(error),
                };
                waited.map_err(RetryError::into_inner)?;
            }
        }
        #[cfg(feature = "stream")]
        "stream" => {
            use futures_util::{StreamExt, stream};
            let open = |(): &()| async { Ok(stream::iter([flaky.hit()])) };
            let items = method_retry::retry_stream(options, (), open, |(), _| ());
            std::pin::pin!(items).next().await.unwrap()
        }
        #[cfg(feature = "tower")]
        "layer" => {
            use tower::{Layer, ServiceExt};
            let layer = method_retry::tower::RetryLayer::new(options.clone());
            let respond = |_| async { flaky.call().await.map(http::Response::new) };
            let service = layer.layer(tower::service_fn(respond));
            service.oneshot(http::Request::new(())).await.map(http::Response::into_body)
        }
        _ => unreachable!(),
    };
    detailed.map_err(RetryError::into_inner)
}

/// Every driver ends with the last error, having announced these waits, in seconds.
async fn assert_waits(scope: fn() -> RetryScope, options: RetryOptionsBuilder, waits: &[u64]) {
    for driver in DRIVERS {
        let (seen, flaky) = (Arc::new(Mutex::new(Vec::new())), Flaky::always());
        let sink = seen.clone();
        let options = options.clone().on_retry(move |it| sink.lock().unwrap().push(it.wait()));
        let result = scope().run(drive(driver, &flaky, &options.build())).await;
        assert_eq!((result, flaky.attempts()), (Err(ApiError::Busy), waits.len() + 1), "{driver}");
        let seen: Vec<_> = seen.lock().unwrap().iter().map(Duration::as_secs).collect();
        assert_eq!(seen, waits, "{driver}");
    }
}

#[tokio::test]
async fn skipped_waits_count_toward_every_limit() {
    let (skip, options) = (|| RetryScope::new().skip_waits(), every(100_000));
    assert_waits(skip, options.clone().maximum_attempts(3), &[100, 200]).await;
    assert_waits(skip, options.clone().expiration(secs(1000)), &[100, 200, 400]).await;
    assert_waits(skip, options.clone().total_timeout(secs(1000)), &[100, 200, 400]).await;
    assert_waits(|| due_in(1_000_000).skip_waits(), options, &[100, 200, 400]).await;
}

#[tokio::test]
async fn a_cap_lowers_a_limit_and_never_raises_one() {
    assert_waits(|| cap(3).skip_waits(), every(1000), &[1, 2]).await;
    assert_waits(|| cap(9).skip_waits(), every(1000).maximum_attempts(2), &[1]).await;
    assert_waits(|| cap(0), every(1000), &[]).await;
}

#[tokio::test]
async fn a_first_attempt_always_runs() {
    assert_waits(|| due_in(0), every(1000), &[]).await;
    assert_waits(|| RetryScope::new().stop_on(async {}), every(1000), &[]).await;
}

#[tokio::test(start_paused = true)]
async fn a_stop_ends_an_async_wait_at_once() {
    for driver in DRIVERS.iter().filter(|it| !it.starts_with("blocking")) {
        let flaky = Flaky::always();
        let result = stopping_in(1500).run(drive(driver, &flaky, &every(1000).build())).await;
        assert_eq!(result, Err(ApiError::Busy), "{driver}");
        assert_eq!((flaky.starts(), flaky.elapsed()), (vec![0, 1000], 1500), "{driver}");
    }
}

#[tokio::test]
async fn a_stop_from_another_thread_ends_a_wait_of_an_hour() {
    for driver in DRIVERS {
        let (flaky, token) = (Flaky::always(), CancellationToken::new());
        let scope = RetryScope::new().stop_on(token.clone().cancelled_owned());
        let options = every(3_600_000).on_retry(move |_| {
            let token = token.clone();
            std::thread::spawn(move || {
                std::thread::sleep(Duration::from_millis(5));
                token.cancel();
            });
        });
        let result = scope.run(drive(driver, &flaky, &options.build())).await;
        assert_eq!((result, flaky.attempts()), (Err(ApiError::Busy), 1), "{driver}");
    }
}
