//! The shared limit on retries.

mod support;

use std::sync::Arc;
use std::thread;

use method_retry::{RetryBudget, RetryOptions, StopReason, method_retry, retry, retry_blocking};
use support::{ApiError, Flaky, every, ms, secs};
use tokio::task::JoinSet;

fn charged_to(budget: &RetryBudget) -> RetryOptions {
    every(0).maximum_attempts(3).budget(budget.clone()).build()
}

#[tokio::test(start_paused = true)]
async fn an_outage_adds_only_a_bucket_of_retries() {
    #[method_retry(initial_interval_ms = 100)]
    async fn call(server: Arc<Flaky>) -> Result<usize, ApiError> {
        server.call().await
    }
    let server = Arc::new(Flaky::always());
    let options =
        RetryOptions::builder().budget(RetryBudget::with_refill(100, 0).fail_fast()).build();
    let calls: JoinSet<_> =
        (0..10_000).map(|_| call(server.clone()).with_options(&options)).collect();
    for result in calls.join_all().await {
        let error = result.unwrap_err();
        assert_eq!(
            (error.reason(), error.last_error()),
            (StopReason::BudgetExhausted, Some(&ApiError::Busy))
        );
    }
    assert_eq!(server.attempts(), 10_100);
}

#[tokio::test(start_paused = true)]
async fn a_call_dropped_while_it_waits_returns_its_token() {
    let (budget, flaky) = (RetryBudget::new(5), Flaky::always());
    let options = every(1000).budget(budget.clone()).build();
    tokio::time::timeout(ms(1500), retry(&options, || flaky.call())).await.unwrap_err();
    assert_eq!((flaky.attempts(), budget.available()), (2, 4));
}

#[tokio::test(start_paused = true)]
async fn a_cut_outranks_an_empty_budget_and_a_higher_layer_can_lift_it() {
    let options = charged_to(&RetryBudget::new(0));
    let (slow, timeout) =
        (Flaky::new(0).taking(secs(2)), every(1).attempt_timeout(secs(1)).build());
    let error = retry(&options, || slow.call()).with_options(&timeout).await.unwrap_err();
    assert_eq!((error.reason(), error.attempts()), (StopReason::TimedOut, 1));

    let (flaky, lifted) = (Flaky::new(1), RetryOptions::builder().no_budget().build());
    assert!(
        options
            .merge(&lifted)
            .to_builder()
            .validate_build_with_defaults()
            .unwrap()
            .budget()
            .is_none()
    );
    assert_eq!(retry(&options, || flaky.call()).with_options(&lifted).await.unwrap(), 2);
}

#[test]
fn threads_never_overspend() {
    let (budget, server) = (RetryBudget::with_refill(1000, 0), Flaky::always());
    let options = charged_to(&budget);
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                for _ in 0..500 {
                    retry_blocking(&options, || server.hit()).unwrap_err();
                    retry_blocking(&options, || Flaky::new(0).hit()).unwrap();
                }
            });
        }
    });
    assert_eq!((server.attempts(), budget.available()), (8 * 500 + 1000, 0));
    assert_eq!(budget, budget.clone());
    assert_ne!(budget, RetryBudget::with_refill(1000, 0));
}
