//! Scopes, resets, loops by hand and streams.

mod attempt_deadlines;
#[cfg(all(feature = "reqwest", feature = "stream"))]
mod download;
mod drivers;
mod isolation;
mod lent_state;
mod limits;
mod resets;
mod sessions;
mod stopping;
#[cfg(feature = "stream")]
mod streams;
#[path = "../support/mod.rs"]
mod support;

use method_retry::{RetryError, RetryScope, StopReason, method_retry};
use support::{ApiError, Flaky, ms};
use tokio::time::Instant;

#[method_retry(initial_interval_secs = 1, maximum_attempts = 5)]
async fn call(flaky: &Flaky) -> Result<usize, ApiError> {
    flaky.call().await
}

/// How many attempts a call that always fails makes here: 5, unless a scope is in force.
async fn attempts_here() -> u32 {
    call(&Flaky::always()).detailed().await.unwrap_err().attempts()
}

fn cap(attempts: u32) -> RetryScope {
    RetryScope::new().maximum_attempts(attempts)
}

fn due_in(millis: u64) -> RetryScope {
    RetryScope::new().deadline(Instant::now() + ms(millis))
}

fn stopping_in(millis: u64) -> RetryScope {
    RetryScope::new().stop_on(tokio::time::sleep(ms(millis)))
}

fn why<T: std::fmt::Debug, E>(result: Result<T, RetryError<E>>) -> (StopReason, u32) {
    let error = result.unwrap_err();
    (error.reason(), error.attempts())
}
