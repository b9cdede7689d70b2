//! What the body of a function knows of its attempt.

use std::time::Duration;

use super::progress::Marker;
use crate::time::{Clock, Instant, sooner};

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
    /// When the attempt is cut.
    pub(crate) deadline: Option<Instant>,
    /// The deadline of the scope around the call, which cuts nothing.
    outer_deadline: Option<Instant>,
    clock: Clock,
    pub(crate) marker: Option<Marker>,
}

impl Attempt {
    /// The first attempt of an async call with no deadline.
    pub(crate) const FIRST: Self = Self::new(1, None, None, Clock::Runtime);

    #[inline]
    pub(crate) const fn new(
        number: u32,
        deadline: Option<Instant>,
        outer_deadline: Option<Instant>,
        clock: Clock,
    ) -> Self {
        Self { number, deadline, outer_deadline, clock, marker: None }
    }

    /// The attempt's number, from 1.
    #[must_use]
    #[inline]
    pub fn number(&self) -> u32 {
        self.number
    }

    /// The time left for this attempt now, if `attempt_timeout`, `total_timeout` or a scope's
    /// deadline limits it.
    ///
    /// It is never zero, which many APIs read as no timeout.
    #[must_use]
    pub fn timeout(&self) -> Option<Duration> {
        let left = self.soonest_deadline()?.saturating_duration_since(self.clock.now());
        Some(left.max(Duration::from_nanos(1)))
    }

    /// When the time that [`timeout`](Self::timeout) gives runs out.
    pub(crate) fn soonest_deadline(&self) -> Option<Instant> {
        sooner(self.deadline, self.outer_deadline)
    }

    /// Says that this attempt has got somewhere, so that if it fails, it fails as if it were the
    /// first: the wait, the attempt limit and `expiration` start again. `total_timeout` does not.
    pub fn progressed(&self) {
        if let Some(marker) = self.marker {
            marker.mark();
        }
    }
}
