//! Loops by hand.

use std::io;
use std::time::Duration;

use method_retry::{
    FailureClass, Jitter, RetryBudget, RetryOptions, RetrySession, StopReason, retry,
};
use tokio::time::{Instant, advance, timeout};

use crate::support::{ApiError, Flaky, every, ms, secs};
use crate::{due_in, why};

/// Fails `count` times, and gives the waits in milliseconds.
async fn waits(session: &mut RetrySession, count: usize) -> Vec<u128> {
    let mut waits = Vec::new();
    for _ in 0..count {
        let began = Instant::now();
        session.retry(ApiError::Busy).await.unwrap();
        waits.push(began.elapsed().as_millis());
    }
    waits
}

#[test]
fn options_must_be_a_whole_policy() {
    assert_eq!(RetryOptions::default().session().unwrap_err().field(), "initial_interval");
}

#[tokio::test(start_paused = true)]
async fn it_gives_the_error_back_at_a_limit_and_starts_afresh() {
    let mut session = every(100).maximum_attempts(3).build().session().unwrap();
    for _ in 0..2 {
        assert_eq!((waits(&mut session, 2).await, session.attempt_number()), (vec![100, 200], 3));
        let error = session.retry(ApiError::NotFound).await.unwrap_err();
        assert_eq!((error.reason(), error.attempts()), (StopReason::MaximumAttempts, 3));
        assert_eq!(error.into_last_error(), Some(ApiError::NotFound));
    }
}

#[tokio::test(start_paused = true)]
async fn it_has_the_jitter_of_a_closure() {
    let options = every(1000).jitter(Jitter::Full).jitter_seed(7).build();
    let flaky = Flaky::new(4);
    retry(&options, || flaky.call()).await.unwrap();
    assert_eq!(waits(&mut options.session().unwrap(), 4).await, flaky.waits());
    assert_ne!(flaky.waits(), [1000, 2000, 4000, 8000]);
}

#[tokio::test(start_paused = true)]
async fn it_can_be_spawned_and_takes_errors_of_any_type() {
    let (mut session, began) =
        (every(1).do_not_retry(["NotFound"]).build().session().unwrap(), Instant::now());
    let task = tokio::spawn(async move {
        session.retry(ApiError::Throttled(secs(5))).await.unwrap();
        session.retry_as(ApiError::Throttled(secs(7)), true).await.unwrap();
        session.retry_as("busy", FailureClass::RetryAfter(secs(30))).await.unwrap();
        assert_eq!(began.elapsed(), secs(42));
        [
            why(session.retry(io::Error::from(io::ErrorKind::NotFound)).await),
            why(session.retry_as(ApiError::Corrupt, true).await),
            why(session.retry_as_blocking(404, false)),
        ]
    });
    assert_eq!(task.await.unwrap(), [4, 1, 1].map(|it| (StopReason::NonRetryable, it)));
}

#[tokio::test(start_paused = true)]
async fn a_reset_or_a_long_attempt_starts_the_backoff_again() {
    let options = every(100).maximum_attempts(3).expiration(secs(1)).reset_after(secs(60));
    let mut session = options.build().session().unwrap();
    assert_eq!(waits(&mut session, 2).await, [100, 200]);
    advance(secs(9)).await;
    session.reset();
    assert_eq!(waits(&mut session, 2).await, [100, 200]);
    advance(secs(60)).await;
    assert_eq!(waits(&mut session, 2).await, [100, 200]);
    assert_eq!(why(session.retry(ApiError::Busy).await), (StopReason::MaximumAttempts, 7));
}

#[tokio::test(start_paused = true)]
async fn total_timeout_outlasts_a_reset_but_not_a_success() {
    let mut session = every(100).total_timeout(secs(5)).build().session().unwrap();
    session.succeeded();
    advance(secs(3600)).await;
    assert_eq!(session.timeout(), Some(secs(5)));
    assert_eq!(waits(&mut session, 1).await, [100]);
    advance(secs(5)).await;
    session.reset();
    assert_eq!(why(session.retry(ApiError::Busy).await), (StopReason::Expired, 2));
}

#[tokio::test(start_paused = true)]
async fn a_wait_that_is_polled_late_still_gives_the_error() {
    let mut session = every(100).total_timeout(secs(5)).build().session().unwrap();
    let mut wait = std::pin::pin!(session.retry(ApiError::Busy));
    timeout(ms(1), &mut wait).await.unwrap_err();
    advance(secs(9)).await;
    let error = wait.await.unwrap_err();
    assert_eq!((error.reason(), error.last_error()), (StopReason::Expired, Some(&ApiError::Busy)));
}

#[tokio::test(start_paused = true)]
async fn the_loop_is_told_its_timeout() {
    let options = every(100).attempt_timeout(secs(1)).attempt_timeout_multiplier(3.0);
    let mut session = options.build().session().unwrap();
    assert_eq!(session.timeout(), Some(secs(1)));
    waits(&mut session, 1).await;
    assert_eq!(session.timeout(), Some(secs(3)));
    assert_eq!(due_in(20).run_blocking(|| session.timeout()), Some(ms(20)));
    assert_eq!(every(1).build().session().unwrap().timeout(), None::<Duration>);
}

#[tokio::test(start_paused = true)]
async fn a_dropped_wait_still_counts() {
    let mut session = every(100).maximum_attempts(3).build().session().unwrap();
    timeout(ms(1), session.retry(ApiError::Busy)).await.unwrap_err();
    assert_eq!((session.attempt_number(), waits(&mut session, 1).await), (2, vec![200]));
    assert_eq!(why(session.retry(ApiError::Busy).await), (StopReason::MaximumAttempts, 3));
}

#[tokio::test(start_paused = true)]
async fn retries_are_charged_to_the_budget() {
    let budget = RetryBudget::with_refill(2, 0).fail_fast();
    let mut session = every(1).budget(budget).build().session().unwrap();
    waits(&mut session, 2).await;
    assert_eq!(why(session.retry(ApiError::Busy).await), (StopReason::BudgetExhausted, 3));
}

#[tokio::test(start_paused = true)]
async fn a_success_refills_the_budget_as_a_closure_s_does() {
    let [by_hand, by_closure] = [(); 2].map(|()| RetryBudget::with_refill(10, 100));
    let mut session = every(1).budget(by_hand.clone()).build().session().unwrap();
    waits(&mut session, 4).await;
    let before = by_hand.available();
    session.succeeded();
    let flaky = Flaky::new(4);
    retry(&every(1).budget(by_closure.clone()).build(), || flaky.call()).await.unwrap();
    assert!(by_hand.available() > before);
    assert_eq!(by_hand.available(), by_closure.available());
}
