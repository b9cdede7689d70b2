//! How the layers of a policy merge, and what an invalid merge does.

mod display;
mod forms;
mod precedence;
#[path = "../support/mod.rs"]
mod support;
mod validation;

use method_retry::{RetryOptions, RetryOptionsBuilder, method_retry};
use support::{ApiError, Flaky};

#[method_retry(initial_interval_secs = 1, backoff_coefficient = 3, maximum_attempts = 4, options = options)]
async fn layered(flaky: &Flaky, options: Option<&RetryOptions>) -> Result<usize, ApiError> {
    flaky.call().await
}

async fn waits(options: RetryOptionsBuilder, overrides: RetryOptionsBuilder) -> Vec<u128> {
    let (flaky, options) = (Flaky::new(6), options.build());
    _ = layered(&flaky, Some(&options)).with_options(&overrides.build()).await;
    flaky.waits()
}

fn unset() -> RetryOptionsBuilder {
    RetryOptions::builder()
}
