//! What takes a token, and what puts one back.

use std::thread;

use method_retry::{RetryBudget, RetryOptions, StopReason, retry, retry_blocking, retry_while};
use tokio::time::{advance, timeout};

use crate::support::{ApiError, Flaky, every, ms, secs};

fn charged_to(budget: &RetryBudget) -> RetryOptions {
    every(0).maximum_attempts(3).budget(budget.clone()).build()
}

async fn call(budget: &RetryBudget, flaky: Flaky) -> Option<usize> {
    retry(&charged_to(budget), || flaky.call()).await.ok()
}

#[tokio::test(start_paused = true)]
async fn a_failed_retry_costs_a_token_and_five_successes_earn_one() {
    let budget = RetryBudget::new(3);
    assert_eq!(call(&budget, Flaky::always().with(ApiError::Corrupt)).await, None);
    assert_eq!(budget.available(), 3);
    assert_eq!(call(&budget, Flaky::always()).await, None);
    assert_eq!(format!("{budget:?}"), "1 of 3 tokens");
    for available in [1, 1, 1, 1, 2] {
        assert_eq!((call(&budget, Flaky::new(0)).await, budget.available()), (Some(1), available));
    }
}

#[tokio::test(start_paused = true)]
async fn a_retry_that_succeeds_gets_its_token_back() {
    let budget = RetryBudget::new(1);
    for _ in 0..20 {
        assert_eq!((call(&budget, Flaky::new(1)).await, budget.available()), (Some(2), 1));
    }
}

#[tokio::test(start_paused = true)]
async fn time_refills_a_fiftieth_each_second_unless_nothing_does() {
    for (budget, expected) in
        [(RetryBudget::new(100), [0, 20, 100]), (RetryBudget::with_refill(100, 0), [0; 3])]
    {
        let options = every(0).maximum_attempts(101).budget(budget.clone()).build();
        retry(&options, || async { Err::<(), _>(ApiError::Busy) }).await.unwrap_err();
        for (wait, available) in [0, 10, 3600].into_iter().zip(expected) {
            advance(secs(wait)).await;
            assert_eq!(budget.available(), available);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn waiting_for_a_value_costs_nothing() {
    let (budget, flaky) = (RetryBudget::with_refill(0, 0).with_breaker(), Flaky::new(0));
    let options = every(1).budget(budget.clone()).build();
    assert_eq!(retry_while(&options, || flaky.call(), |&count| count < 50).await.unwrap(), 50);
    assert!(!budget.is_shut());
}

#[tokio::test(start_paused = true)]
async fn a_call_dropped_while_it_waits_keeps_no_token() {
    for budget in [RetryBudget::with_refill(5, 0), RetryBudget::with_refill(5, 0).fail_fast()] {
        let (options, flaky) = (every(1000).budget(budget.clone()).build(), Flaky::always());
        timeout(ms(1500), retry(&options, || flaky.call())).await.unwrap_err();
        assert_eq!((flaky.attempts(), budget.available()), (2, 4));
    }
}

#[tokio::test(start_paused = true)]
async fn a_cut_outranks_an_empty_budget_and_a_higher_layer_can_lift_it() {
    let options = charged_to(&RetryBudget::new(0));
    let (slow, timeout) =
        (Flaky::new(0).taking(secs(2)), every(1).attempt_timeout(secs(1)).build());
    let error = retry(&options, || slow.call()).with_options(&timeout).await.unwrap_err();
    assert_eq!((error.reason(), error.attempts()), (StopReason::TimedOut, 1));

    let (flaky, lifted) = (Flaky::new(1), RetryOptions::builder().no_budget().build());
    let call = retry(&options, || flaky.call()).with_options(&lifted);
    assert!(call.policy().unwrap().budget().is_none());
    assert_eq!(call.await.unwrap(), 2);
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

#[tokio::test(start_paused = true)]
async fn a_call_that_has_ended_keeps_no_token_though_its_future_lives_on() {
    let (budget, flaky) = (RetryBudget::with_refill(1, 0).fail_fast(), Flaky::always());
    let mut call =
        std::pin::pin!(retry(&every(1000).budget(budget.clone()).build(), || flaky.call()));
    let scope = method_retry::RetryScope::new().stop_on(tokio::time::sleep(ms(500)));
    assert_eq!(scope.run(&mut call).await.unwrap_err().reason(), StopReason::Cancelled);
    assert_eq!(budget.available(), 1);
}
