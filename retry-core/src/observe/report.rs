//! Events and counters. They never carry an error's text, which may quote a payload.

#![cfg_attr(not(feature = "tracing"), allow(unused_variables))]

use std::time::Duration;

use crate::StopReason;

/// Names code that has no annotation: a closure by the function it is in, a service by its type.
/// The name ends where generic arguments begin, since they can run to hundreds of characters.
pub(crate) fn path_of<T>() -> &'static str {
    let name = std::any::type_name::<T>().trim_start_matches(['<', '&']);
    let name = name.trim_start_matches("mut ");
    let end = name.find(['<', '{', ' ']).unwrap_or(name.len());
    name[..end].trim_end_matches("::")
}

/// The names are worked out only if something listens.
#[inline(always)]
pub(crate) fn report_retry<'a>(
    function: impl Fn() -> &'static str,
    attempt: u32,
    wait: Duration,
    failure_type: impl Fn() -> &'a str,
) {
    #[cfg(feature = "tracing")]
    tracing::info!(
        target: "method_retry",
        function = function(),
        attempt,
        ?wait,
        failure_type = failure_type(),
        "retrying",
    );
    #[cfg(feature = "metrics")]
    metrics::counter!(
        "method_retry_retries_total",
        "function" => function(),
        "failure_type" => failure_type().to_owned(),
    )
    .increment(1);
}

pub(crate) fn report_give_up(
    function: &'static str,
    attempt: u32,
    failure_type: &str,
    reason: StopReason,
) {
    #[cfg(feature = "tracing")]
    tracing::warn!(
        target: "method_retry",
        function,
        attempt,
        failure_type,
        reason = reason.as_str(),
        "giving up",
    );
    #[cfg(feature = "metrics")]
    metrics::counter!(
        "method_retry_give_ups_total",
        "function" => function,
        "failure_type" => failure_type.to_owned(),
        "reason" => reason.as_str(),
    )
    .increment(1);
}
