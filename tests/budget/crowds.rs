//! The rules that apply only while several calls are failing at once.

use method_retry::{Jitter, RetryBudget, RetryOptionsBuilder, retry};
use tokio::time::sleep;

use crate::support::{ApiError, Flaky, every, ms, secs};

async fn call(options: RetryOptionsBuilder, budget: &RetryBudget, flaky: &Flaky) {
    _ = retry(&options.budget(budget.clone()).build(), || flaky.call()).await;
}

async fn once(budget: &RetryBudget, flaky: Flaky) {
    call(every(1).maximum_attempts(1).attempt_timeout(ms(10)), budget, &flaky).await;
}

async fn time_out(budget: &RetryBudget) {
    once(budget, Flaky::always().taking(secs(1))).await;
}

/// Spends `tokens` on a lone call, which teaches the budget little else.
async fn spend(budget: &RetryBudget, tokens: u32) {
    call(every(0).maximum_attempts(tokens + 1), budget, &Flaky::always()).await;
}

/// Leaves a failed call waiting for 19 seconds, so that any other is one of a crowd.
async fn gather_crowd(budget: &RetryBudget) {
    let options = every(19_000).budget(budget.clone()).build();
    tokio::spawn(retry(&options, || async { Err::<(), _>(ApiError::Busy) }));
    tokio::task::yield_now().await;
}

/// Whether a first retry is held back, which is how a budget shows that it takes the server for down.
async fn skips_a_retry(budget: &RetryBudget) -> bool {
    let flaky = Flaky::new(1);
    call(every(10).maximum_attempts(3), budget, &flaky).await;
    assert_eq!(flaky.attempts(), 2);
    flaky.waits() != [10]
}

/// Enough for a budget to take the server for down.
async fn fail_for_three_moments(budget: &RetryBudget) {
    for _ in 0..3 {
        sleep(ms(50)).await;
        once(budget, Flaky::always()).await;
    }
}

/// Each moment begins with a failure, but no two failures come in a row.
async fn mostly_fail(budget: &RetryBudget, moments: u32) {
    for _ in 0..moments {
        sleep(ms(50)).await;
        once(budget, Flaky::always()).await;
        once(budget, Flaky::new(0)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_fails_most_new_calls_counts_as_down() {
    for (moments, is_down) in [(3, false), (9, true)] {
        let budget = RetryBudget::default();
        spend(&budget, 50).await;
        gather_crowd(&budget).await;
        mostly_fail(&budget, moments).await;
        assert_eq!(skips_a_retry(&budget).await, is_down, "after {moments} moments");
    }
}

#[tokio::test(start_paused = true)]
async fn a_success_with_a_full_bucket_forgets_the_failures() {
    let budget = RetryBudget::default();
    gather_crowd(&budget).await;
    mostly_fail(&budget, 20).await;
    assert!(!skips_a_retry(&budget).await);
}

#[tokio::test(start_paused = true)]
async fn timeouts_empty_the_bucket_only_once_they_outlast_a_moment() {
    let budget = RetryBudget::default();
    gather_crowd(&budget).await;
    sleep(secs(1)).await;
    for available in [100, 100, 100, 100, 100, 0] {
        time_out(&budget).await;
        assert_eq!(budget.available(), available);
    }
}

#[tokio::test(start_paused = true)]
async fn an_overloaded_server_gets_one_probe_in_place_of_the_refill() {
    let budget = RetryBudget::default();
    gather_crowd(&budget).await;
    for _ in 0..6 {
        time_out(&budget).await;
    }
    for (wait, available) in [(1400, 0), (100, 1), (5000, 1)] {
        sleep(ms(wait)).await;
        assert_eq!(budget.available(), available);
    }
}

#[tokio::test(start_paused = true)]
async fn under_overload_only_a_prompt_retry_gets_its_token_back() {
    for (takes, available) in [(20, 50), (30, 49)] {
        let budget = RetryBudget::default();
        spend(&budget, 50).await;
        gather_crowd(&budget).await;
        time_out(&budget).await;
        let flaky = Flaky::new(1).taking(ms(takes));
        call(every(1).attempt_timeout(ms(100)), &budget, &flaky).await;
        assert_eq!((flaky.attempts(), budget.available()), (2, available), "in {takes} ms");
    }
}

#[tokio::test(start_paused = true)]
async fn a_bucket_that_never_refills_is_neither_refunded_nor_emptied() {
    let budget = RetryBudget::with_refill(5, 0);
    call(every(1), &budget, &Flaky::new(1)).await;
    gather_crowd(&budget).await;
    for _ in 0..9 {
        time_out(&budget).await;
    }
    assert_eq!(budget.available(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_call_whose_waits_were_long_and_short_leaves_no_crowd_behind() {
    let budget = RetryBudget::new(1);
    let uneven = every(40_000).backoff_coefficient(1.0).jitter(Jitter::Full).jitter_seed(7);
    call(uneven.maximum_attempts(50), &budget, &Flaky::always()).await;
    sleep(secs(60)).await;
    fail_for_three_moments(&budget).await;
    assert!(!skips_a_retry(&budget).await);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_has_ended_is_in_no_crowd_though_its_future_lives_on() {
    let endings = [
        (Flaky::new(1), every(1)),
        (Flaky::always(), every(1).maximum_attempts(2)),
        (Flaky::always().taking(secs(9)), every(1).attempt_timeout(ms(5)).maximum_attempts(2)),
    ];
    for (flaky, options) in endings {
        let budget = RetryBudget::default();
        let mut ended =
            std::pin::pin!(retry(&options.budget(budget.clone()).build(), || flaky.call()));
        _ = (&mut ended).await;
        fail_for_three_moments(&budget).await;
        assert!(!skips_a_retry(&budget).await, "{flaky:?}");
    }
}
