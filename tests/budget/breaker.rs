//! A budget that also holds back first attempts.

use std::future::pending;

use method_retry::{RetryBudget, StopReason, method_retry};
use tokio::time::{sleep, timeout};

use crate::support::{ApiError, Flaky, every, ms};

#[method_retry(initial_interval_ms = 100, maximum_attempts = 3, budget = budget)]
async fn call(flaky: &Flaky, budget: &RetryBudget) -> Result<usize, ApiError> {
    flaky.call().await
}

#[method_retry(initial_interval_ms = 100, maximum_attempts = 3, budget = budget)]
async fn text(flaky: &Flaky, budget: &RetryBudget) -> Result<usize, String> {
    flaky.hit().map_err(|error| error.to_string())
}

async fn fail(budget: &RetryBudget, times: u32) {
    let once = every(1).maximum_attempts(1).build();
    for _ in 0..times {
        call(&Flaky::always(), budget).with_options(&once).await.unwrap_err();
    }
}

async fn shut(budget: RetryBudget) -> RetryBudget {
    let budget = budget.with_breaker();
    fail(&budget, 30).await;
    assert!(budget.is_shut());
    budget
}

#[tokio::test(start_paused = true)]
async fn only_failures_in_a_row_shut_it() {
    let budget = RetryBudget::default().with_breaker();
    for answer in [Flaky::new(0), Flaky::always().with(ApiError::Corrupt)] {
        fail(&budget, 29).await;
        _ = call(&answer, &budget).await;
        assert_eq!((answer.attempts(), budget.is_shut()), (1, false));
    }
    let plain = RetryBudget::default();
    fail(&plain, 100).await;
    assert!(!plain.is_shut());
}

#[tokio::test(start_paused = true)]
async fn a_call_that_never_gets_an_attempt_is_aborted() {
    for (budget, waited) in [(RetryBudget::default(), 300), (RetryBudget::default().fail_fast(), 0)]
    {
        let (budget, flaky) = (shut(budget).await, Flaky::new(0));
        let Err(ApiError::Aborted(aborted)) = call(&flaky, &budget).await else { panic!("it ran") };
        assert_eq!((aborted.reason(), aborted.attempts()), (StopReason::BudgetExhausted, 0));
        assert_eq!(aborted.to_string(), "the breaker is shut, so no attempt was made");
        assert_eq!((flaky.attempts(), flaky.elapsed()), (0, waited));
    }
}

#[tokio::test(start_paused = true)]
async fn an_error_type_with_no_conversion_gets_a_real_last_attempt() {
    let (budget, flaky) = (shut(RetryBudget::default()).await, Flaky::new(0));
    assert_eq!((text(&flaky, &budget).await, flaky.starts()), (Ok(1), vec![300]));
    assert!(!budget.is_shut());
}

#[tokio::test(start_paused = true)]
async fn it_funds_no_retry_of_such_an_attempt_when_failing_fast() {
    let (budget, flaky) = (shut(RetryBudget::default().fail_fast()).await, Flaky::always());
    assert_eq!((text(&flaky, &budget).await, flaky.attempts()), (Err("busy".into()), 1));
}

#[tokio::test(start_paused = true)]
async fn a_stopped_scope_ends_a_call_that_is_held_back() {
    #[method_retry(initial_interval_ms = 100, budget = budget)]
    async fn unlimited(flaky: &Flaky, budget: &RetryBudget) -> Result<usize, String> {
        flaky.hit().map_err(|error| error.to_string())
    }
    let (budget, flaky) = (shut(RetryBudget::default()).await, Flaky::always());
    let stopped = method_retry::RetryScope::new().stop_on(async {});
    assert_eq!(stopped.run(unlimited(&flaky, &budget)).await, Err("busy".into()));
    assert_eq!(flaky.starts(), [0]);
}

#[tokio::test(start_paused = true)]
async fn a_probe_opens_it_even_with_no_tokens() {
    for budget in [RetryBudget::default(), RetryBudget::with_refill(0, 0)] {
        let (budget, flaky) = (shut(budget).await, Flaky::new(0));
        let patient = every(100).unlimited_attempts().build();
        assert_eq!(call(&flaky, &budget).with_options(&patient).await.unwrap(), 1);
        assert_eq!((flaky.starts(), budget.is_shut()), (vec![700], false));
    }
}

#[tokio::test(start_paused = true)]
async fn a_dropped_probe_leaves_room_for_the_next() {
    #[method_retry(initial_interval_ms = 100, budget = budget)]
    async fn hang(budget: &RetryBudget) -> Result<(), ApiError> {
        pending().await
    }
    let budget = shut(RetryBudget::default()).await;
    sleep(ms(500)).await;
    timeout(ms(10), hang(&budget)).await.unwrap_err();
    assert_eq!((budget.is_shut(), budget.available()), (true, 100));
    sleep(ms(500)).await;
    assert_eq!((call(&Flaky::new(0), &budget).await, budget.is_shut()), (Ok(1), false));
}

#[test]
fn it_holds_back_blocking_calls() {
    #[method_retry(initial_interval_ms = 0, maximum_attempts = 1, budget = budget)]
    fn once(flaky: &Flaky, budget: &RetryBudget) -> Result<usize, ApiError> {
        flaky.hit()
    }
    let (budget, flaky) = (RetryBudget::default().with_breaker(), Flaky::always());
    let errors: Vec<_> = (0..1000).map(|_| once(&flaky, &budget).unwrap_err()).collect();
    assert_eq!(errors[..30], vec![ApiError::Busy; 30]);
    let held_back = errors.iter().filter(|it| matches!(it, ApiError::Aborted(_))).count();
    // A probe goes through each half second of real time.
    assert!(held_back > 900 && held_back == 1000 - flaky.attempts(), "{held_back}");
}
