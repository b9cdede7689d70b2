//! Events and counters. They never carry an error's text, which may quote a payload.

#![cfg_attr(not(feature = "tracing"), allow(unused_variables))]

use std::time::Duration;

use crate::policy::StopReason;

pub(super) fn retrying(function: &'static str, attempt: u32, wait: Duration, failure_type: &str) {
    #[cfg(feature = "tracing")]
    tracing::info!(target: "method_retry", function, attempt, ?wait, failure_type, "retrying");
    #[cfg(feature = "metrics")]
    metrics::counter!(
        "method_retry_retries_total",
        "function" => function,
        "failure_type" => failure_type.to_owned(),
    )
    .increment(1);
}

pub(super) fn giving_up(
    function: &'static str,
    attempt: u32,
    failure_type: &str,
    reason: StopReason,
) {
    let reason = reason.as_str();
    #[cfg(feature = "tracing")]
    tracing::warn!(target: "method_retry", function, attempt, failure_type, reason, "giving up");
    #[cfg(feature = "metrics")]
    metrics::counter!(
        "method_retry_give_ups_total",
        "function" => function,
        "failure_type" => failure_type.to_owned(),
        "reason" => reason,
    )
    .increment(1);
}
