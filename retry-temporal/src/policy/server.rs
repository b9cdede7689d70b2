//! A policy in the server's terms, and back.

use std::time::Duration;

use method_retry::{ListedPattern, RetryOptions, RetryOptionsBuilder, RetryPolicy};
use temporalio_common::RetryPolicy as SdkPolicy;

/// The server reads a zero interval as unset, and would wait a second.
const SHORTEST: Duration = Duration::from_nanos(1);

/// The server caps durations at a century, and the SDK drops a timeout that it cannot encode.
pub(crate) const LONGEST: Duration = Duration::from_hours(100 * 365 * 24);

/// A non-retryable type with this prefix stands for a kind of timeout.
pub(super) const TIMEOUT_PREFIX: &str = "TemporalTimeout:";

/// Stands for an activity's start-to-close timeout, and for a workflow's run timeout.
pub(crate) const START_TO_CLOSE: &str = "TemporalTimeout:StartToClose";

/// The only other timeout that the server retries.
const HEARTBEAT: &str = "TemporalTimeout:Heartbeat";

/// What activities and child workflows have in common.
pub(super) struct ServerPolicy {
    pub(super) retry_policy: SdkPolicy,
    pub(super) attempt_timeout: Option<Duration>,
    pub(super) total_timeout: Option<Duration>,
}

impl ServerPolicy {
    pub(super) fn new(policy: &RetryPolicy, retries_cuts: bool) -> Self {
        let mut non_retryable = failure_types(policy);
        if !retries_cuts {
            non_retryable.extend([START_TO_CLOSE, HEARTBEAT]);
        }
        let fit = |duration: Duration| duration.clamp(SHORTEST, LONGEST);
        // Zero stays zero however often it is multiplied, but its stand-in would grow.
        let maximum_interval = if policy.initial_interval().is_zero() {
            Duration::ZERO
        } else {
            policy.maximum_interval()
        };
        let retry_policy = SdkPolicy::builder()
            .initial_interval(fit(policy.initial_interval()))
            .backoff_coefficient(policy.backoff_coefficient())
            .maximum_interval(fit(maximum_interval))
            .maximum_attempts(policy.maximum_attempts().unwrap_or(0))
            .non_retryable_error_types(non_retryable)
            .build();
        Self {
            retry_policy,
            attempt_timeout: policy.attempt_timeout().map(fit),
            total_timeout: policy.total_timeout().map(fit),
        }
    }
}

/// The whole variants and the names in `do_not_retry`, once each.
pub(super) fn failure_types(policy: &RetryPolicy) -> Vec<&str> {
    let variants = policy.do_not_retry_patterns().iter();
    let mut types: Vec<_> = variants.filter_map(ListedPattern::failure_type).collect();
    types.extend(policy.do_not_retry().iter().map(String::as_str));
    types.sort_unstable();
    types.dedup();
    types
}

/// The backoff that the server is following. It has the workflow's overrides, which the worker's
/// annotation lacks.
pub(crate) fn options_of(server: &SdkPolicy) -> RetryOptionsBuilder {
    let options = RetryOptions::builder()
        .initial_interval(server.initial_interval())
        .backoff_coefficient(server.backoff_coefficient())
        .maximum_attempts(server.maximum_attempts());
    match server.maximum_interval() {
        Some(cap) => options.maximum_interval(cap),
        None => options,
    }
}
