//! A call that is dropped at any point leaks nothing and starts nothing.

mod support;

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;

use method_retry::{Aborted, Failure, RetryBudget, RetryOptions, method_retry, retry};
use support::{Flaky, every, ms, secs};
use tokio::time::sleep;

/// An error that holds a count, as an argument does.
#[derive(Debug, Failure)]
struct Held(#[expect(dead_code, reason = "only counted")] Option<Arc<Flaky>>);

impl From<Aborted> for Held {
    fn from(_: Aborted) -> Self {
        Self(None)
    }
}

/// Fails, hangs until it is cut, fails, and succeeds.
async fn attempt(flaky: Arc<Flaky>) -> Result<(), Held> {
    let result = flaky.call().await;
    if flaky.attempts() == 2 {
        sleep(secs(9)).await;
    }
    result.map(drop).map_err(|_| Held(Some(flaky)))
}

#[method_retry(attempt_timeout_secs = 1, options = options)]
async fn cloned(flaky: Arc<Flaky>, options: RetryOptions) -> Result<(), Held> {
    attempt(flaky).await
}

#[method_retry(options = options, no_clone = [flaky])]
async fn lent(flaky: Arc<Flaky>, options: RetryOptions) -> Result<(), Held> {
    attempt(flaky.clone()).await
}

type Boxed = Pin<Box<dyn Future<Output = bool>>>;

const CALLS: [fn(Arc<Flaky>, RetryOptions) -> Boxed; 3] = [
    |flaky, options| Box::pin(async { cloned(flaky, options).await.is_ok() }),
    |flaky, options| Box::pin(async { lent(flaky, options).await.is_ok() }),
    |flaky, options| {
        Box::pin(async move { retry(&options, || attempt(flaky.clone())).await.is_ok() })
    },
];

#[tokio::test(start_paused = true)]
async fn at_each_await_point() {
    for (start, wait) in CALLS.into_iter().flat_map(|start| [(start, 0), (start, 10)]) {
        for polls in 0.. {
            let (flaky, budget) =
                (Arc::new(Flaky::new(3).taking(ms(5))), RetryBudget::with_refill(9, 0));
            let options =
                every(wait).maximum_attempts(9).attempt_timeout(secs(1)).budget(budget.clone());
            let (mut call, mut left) = (start(flaky.clone(), options.build()), polls);
            let ended = poll_fn(|cx| {
                if left == 0 {
                    Poll::Ready(None)
                } else {
                    left -= 1;
                    match call.as_mut().poll(cx) {
                        Poll::Pending if left == 0 => Poll::Ready(None),
                        other => other.map(Some),
                    }
                }
            })
            .await;
            drop(call);

            let attempts = flaky.attempts();
            sleep(secs(60)).await;
            assert_eq!((flaky.attempts(), Arc::strong_count(&flaky)), (attempts, 1));
            assert_eq!(9 - budget.available() as usize, attempts.saturating_sub(1));
            if let Some(succeeded) = ended {
                assert!(succeeded && polls >= 8, "{polls}");
                break;
            }
        }
    }
}
