//! Tells each attempt when `total_timeout` ends.
//!
//! The SDK does not, and it sits out a wait that passes the end. The retry policy is the only
//! option that reaches an attempt whole, so the time travels as an entry in its list of
//! non-retryable types. That policy is never sent to the server.

use std::time::{Duration, SystemTime};

use temporalio_common::RetryPolicy as SdkPolicy;
use temporalio_sdk::activities::ActivityInfo;

/// Followed by milliseconds since the epoch.
const PREFIX: &str = "method-retry:deadline=";

pub(super) fn set_deadline(policy: &mut SdkPolicy, deadline: SystemTime) {
    let since_epoch = deadline.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let mut list = policy.non_retryable_error_types().to_vec();
    list.push(format!("{PREFIX}{}", since_epoch.as_millis()));
    policy.set_non_retryable_error_types(list);
}

/// What remains of `total_timeout`, if this is a local activity that has one.
pub(crate) fn time_left(info: &ActivityInfo) -> Option<Duration> {
    let entry = info.retry_policy.as_ref()?.non_retryable_error_types().last()?;
    let since_epoch = Duration::from_millis(entry.strip_prefix(PREFIX)?.parse().ok()?);
    Some(since_epoch.saturating_sub(SystemTime::UNIX_EPOCH.elapsed().ok()?))
}
