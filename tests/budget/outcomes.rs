//! What each kind of failure tells a budget of its server.

use method_retry::{RetryBudget, StopReason, retry};

use crate::support::{ApiError, Flaky, every, ms, secs};

async fn once(budget: &RetryBudget, flaky: Flaky) -> StopReason {
    let options = every(1).maximum_attempts(1).attempt_timeout(ms(10)).do_not_retry(["TimedOut"]);
    retry(&options.budget(budget.clone()).build(), || flaky.call()).await.unwrap_err().reason()
}

/// One more failure in a row would shut it.
async fn nearly_shut() -> RetryBudget {
    let budget = RetryBudget::default().with_breaker();
    for _ in 0..29 {
        once(&budget, Flaky::always()).await;
    }
    budget
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_is_neither_a_failure_nor_an_answer() {
    let budget = nearly_shut().await;
    once(&budget, Flaky::always().with(ApiError::CalledOff)).await;
    assert!(!budget.is_shut());
    once(&budget, Flaky::always()).await;
    assert!(budget.is_shut());
}

#[tokio::test(start_paused = true)]
async fn a_cut_is_a_failure_even_if_it_is_not_retried() {
    let budget = nearly_shut().await;
    assert_eq!(once(&budget, Flaky::new(0).taking(secs(1))).await, StopReason::NonRetryable);
    assert!(budget.is_shut());
}
