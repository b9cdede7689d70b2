//! Keeps a repeating event from flooding the log.

use std::time::Duration;

use super::clock::{Clock, Instant};

const INTERVAL: Duration = Duration::from_secs(10);

/// Allows one event in ten seconds.
#[derive(Default)]
pub(crate) struct LogLimiter(Option<Instant>);

impl LogLimiter {
    pub(crate) fn allows(&mut self) -> bool {
        let now = Clock::Runtime.now();
        // The last time may come from a paused clock, and be later than this one.
        let is_due = self.0.is_none_or(|last| now.max(last) - now.min(last) >= INTERVAL);
        if is_due {
            self.0 = Some(now);
        }
        is_due
    }
}
