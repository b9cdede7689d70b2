//! What the body of a function knows of its attempt.

use std::time::{Duration, Instant};

use crate::time::Clock;

/// The running attempt. `attempt = name` in the attribute gives it to the body.
///
/// ```
/// #[method_retry::method_retry(initial_interval_ms = 1, attempt = attempt)]
/// fn third_time_lucky() -> Result<u32, &'static str> {
///     if attempt.number() < 3 { Err("not yet") } else { Ok(attempt.number()) }
/// }
///
/// assert_eq!(third_time_lucky(), Ok(3));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub(crate) number: u32,
    pub(crate) deadline: Option<Instant>,
    pub(crate) clock: Clock,
}

impl Attempt {
    /// The attempt's number, from 1.
    #[must_use]
    #[inline]
    pub fn number(&self) -> u32 {
        self.number
    }

    /// The time left for this attempt now, if `attempt_timeout` or `total_timeout` limits it.
    ///
    /// It is never zero, which many APIs read as no timeout.
    #[must_use]
    pub fn timeout(&self) -> Option<Duration> {
        let left = self.deadline?.saturating_duration_since(self.clock.now());
        Some(left.max(Duration::from_nanos(1)))
    }
}
