//! Events and counters. They never carry an error's text, which may quote a payload.

#![cfg_attr(not(feature = "tracing"), allow(unused_variables))]

use std::time::Duration;

use crate::policy::{InvalidOptions, StopReason};

pub(super) fn retrying(
    function: fn() -> &'static str,
    attempt: u32,
    wait: Duration,
    failure_type: &str,
) {
    #[cfg(feature = "tracing")]
    tracing::info!(target: "method_retry", function = function(), attempt, ?wait, failure_type, "retrying");
    #[cfg(feature = "metrics")]
    metrics::counter!(
        "method_retry_retries_total",
        "function" => function(),
        "failure_type" => failure_type.to_owned(),
    )
    .increment(1);
}

pub(super) fn recovered(function: &'static str, attempt: u32) {
    #[cfg(feature = "tracing")]
    tracing::info!(target: "method_retry", function, attempt, "recovered");
    #[cfg(feature = "metrics")]
    metrics::counter!("method_retry_recoveries_total", "function" => function).increment(1);
}

pub(super) fn giving_up(
    function: &'static str,
    attempt: u32,
    failure_type: &str,
    reason: StopReason,
    was_cut: bool,
) {
    // An answer such as a 404 is the caller's business, and no sign of trouble.
    let is_ordinary = attempt == 1
        && !was_cut
        && matches!(reason, StopReason::NonRetryable | StopReason::Cancelled);
    let reason = reason.as_str();
    #[cfg(feature = "tracing")]
    if is_ordinary {
        tracing::debug!(target: "method_retry", function, attempt, failure_type, reason, "giving up");
    } else {
        tracing::warn!(target: "method_retry", function, attempt, failure_type, reason, "giving up");
    }
    #[cfg(feature = "metrics")]
    metrics::counter!(
        "method_retry_give_ups_total",
        "function" => function,
        "failure_type" => failure_type.to_owned(),
        "reason" => reason,
    )
    .increment(1);
}

/// Counts a turn that the budget refused. An outage has thousands, so the log gets a summary.
pub(super) fn skipped(function: &'static str) {
    #[cfg(feature = "tracing")]
    {
        use std::collections::BTreeMap;
        use std::sync::{Mutex, PoisonError};

        use crate::time::LogLimiter;

        /// By function, the turns that no event has told of yet.
        static UNTOLD: Mutex<BTreeMap<&str, (u64, LogLimiter)>> = Mutex::new(BTreeMap::new());

        let due = {
            let mut untold = UNTOLD.lock().unwrap_or_else(PoisonError::into_inner);
            let (turns, limiter) = untold.entry(function).or_default();
            *turns += 1;
            limiter.allows().then(|| std::mem::take(turns))
        };
        if let Some(turns) = due {
            tracing::warn!(target: "method_retry", function, turns, "the budget is skipping turns");
        }
    }
    #[cfg(feature = "metrics")]
    metrics::counter!("method_retry_skipped_turns_total", "function" => function).increment(1);
}

pub(super) fn clash(clash: &InvalidOptions) {
    #[cfg(feature = "tracing")]
    tracing::error!(
        target: "method_retry",
        function = clash.function(),
        %clash,
        "a call's own options clash with the config, so it runs without the config"
    );
}
