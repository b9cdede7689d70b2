//! Waits, limits, timeouts, jitter and hints.

mod held_errors;
mod hints;
mod jitter;
mod limits;
mod polling;
#[path = "../support/mod.rs"]
mod support;
mod timeline;
mod timeouts;
mod waits;

use method_retry::{RetryError, RetryOptionsBuilder, StopReason, method_retry};
use support::{ApiError, Flaky};

#[method_retry(initial_interval_secs = 1)]
async fn call(flaky: &Flaky) -> Result<usize, ApiError> {
    flaky.call().await
}

async fn run(flaky: &Flaky, options: RetryOptionsBuilder) -> Result<usize, RetryError<ApiError>> {
    call(flaky).with_options(&options.build()).await
}

async fn stop(flaky: &Flaky, options: RetryOptionsBuilder) -> (StopReason, u32) {
    let error = run(flaky, options).await.unwrap_err();
    (error.reason(), error.attempts())
}
