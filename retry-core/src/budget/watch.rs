//! Tells the log and the counters when a breaker shuts and reopens.

#![cfg_attr(not(feature = "tracing"), allow(unused_variables))]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::time::LogLimiter;

#[derive(Default)]
pub(super) struct Watch {
    /// What events call the budget.
    pub(super) name: OnceLock<Box<str>>,
    /// Whether the last event said "shut", and when another may say so.
    log: Mutex<(bool, LogLimiter)>,
}

impl Watch {
    /// Call it after each update, which took the breaker from the first of `states` to the second.
    /// `latest` is its state by now.
    ///
    /// A breaker can flap many times a second. So a closing is logged once in ten seconds, late if
    /// need be, and a reopening only if its closing was.
    pub(super) fn observe(&self, states: [bool; 2], latest: &AtomicBool) {
        if states == [false; 2] {
            return;
        }
        let budget = self.name.get().map_or("", |name| name);
        #[cfg(feature = "metrics")]
        if states[0] != states[1] {
            let state = if states[1] { "shut" } else { "open" };
            let labels = [("budget", budget.to_owned()), ("state", state.to_owned())];
            metrics::counter!("method_retry_breaker_changes_total", &labels).increment(1);
        }
        let is_shut = {
            let (told_shut, limiter) =
                &mut *self.log.lock().unwrap_or_else(PoisonError::into_inner);
            let is_shut = latest.load(Relaxed);
            if is_shut == *told_shut || is_shut && !limiter.allows() {
                return;
            }
            *told_shut = is_shut;
            is_shut
        };
        #[cfg(feature = "tracing")]
        if is_shut {
            tracing::warn!(target: "method_retry", budget, "the breaker has shut");
        } else {
            tracing::info!(target: "method_retry", budget, "the breaker has reopened");
        }
    }
}
