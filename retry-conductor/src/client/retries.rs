use std::time::Duration;

use futures_util::TryFutureExt;
use method_retry::{Failure, Jitter, RetryError, RetryOptions, retry};

use super::RequestError;
use crate::InvalidSetting;
use crate::error_chain::describe;

/// The options for each kind of request.
#[derive(Clone, Debug)]
pub(super) struct Retries {
    pub(super) poll: RetryOptions,
    pub(super) update: RetryOptions,
    pub(super) request: RetryOptions,
}

impl Retries {
    pub(super) fn unset() -> Self {
        let unset = RetryOptions::builder().build();
        Self { poll: unset.clone(), update: unset.clone(), request: unset }
    }

    /// Lays these options over the defaults, and checks the outcome before any request needs it.
    pub(super) fn over_defaults(&self, attempt_timeout: Duration) -> Result<Self, InvalidSetting> {
        // No maximum interval here: a user's longer initial interval would then be invalid.
        let backoff = || {
            RetryOptions::builder()
                .initial_interval(Duration::from_millis(100))
                .jitter(Jitter::Equal)
                .attempt_timeout(attempt_timeout)
        };
        let merge = |setting, defaults: RetryOptions, overrides| {
            let merged = defaults.merge(overrides);
            match merged.to_builder().validate_build_with_defaults() {
                Ok(_) => Ok(merged),
                Err(problem) => Err(InvalidSetting::new(setting, problem)),
            }
        };
        let for_minutes =
            |minutes: u64| backoff().expiration(Duration::from_secs(60 * minutes)).build();
        Ok(Self {
            poll: merge("poll_retry", for_minutes(10), &self.poll)?,
            update: merge("update_retry", for_minutes(10), &self.update)?,
            request: merge("request_retry", for_minutes(1), &self.request)?,
        })
    }
}

/// Retries `attempt` and gives its last error. Passing faults are logged here, since the caller
/// hears of none until the retries run out.
pub(super) async fn run<T, Fut>(
    request: &'static str,
    options: &RetryOptions,
    mut attempt: impl FnMut() -> Fut,
) -> Result<T, RequestError>
where
    Fut: Future<Output = Result<T, RequestError>>,
{
    let log = |error: &RequestError| {
        if !error.is_non_retryable() {
            tracing::warn!(request, error = describe(error), "an attempt failed");
        }
    };
    retry(options, || attempt().inspect_err(log)).await.map_err(RetryError::into_inner)
}
