//! The events and counters of hedging.

#![cfg_attr(not(feature = "tracing"), allow(unused_variables))]

use std::time::Duration;

/// A copy starts, `delay` after the one before it.
pub(crate) fn copy_sent(function: &'static str, attempt: u32, delay: Duration) {
    #[cfg(feature = "tracing")]
    tracing::debug!(target: "method_retry", function, attempt, ?delay, "hedging");
    #[cfg(feature = "metrics")]
    metrics::counter!("method_retry_hedges_total", "function" => function).increment(1);
}

/// The success came from a copy other than the first.
pub(crate) fn copy_won(function: &'static str, attempt: u32) {
    #[cfg(feature = "tracing")]
    tracing::debug!(target: "method_retry", function, attempt, "hedge won");
    #[cfg(feature = "metrics")]
    metrics::counter!("method_retry_hedge_wins_total", "function" => function).increment(1);
}
