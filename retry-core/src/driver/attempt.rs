//! What the body of a function knows of its attempt.

use std::time::{Duration, Instant};

/// Stands in for a longer time, which an `Instant` may be unable to hold.
const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

/// The running attempt. `attempt = name` in the attribute gives it to the body.
#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    number: u32,
    deadline: Option<Instant>,
    clock: Clock,
}

/// The clock that times a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    /// Tokio's, which tests can pause. Its timer cuts attempts.
    Tokio,
    /// The system's. Whoever runs the attempt applies its timeout.
    System,
}

impl Clock {
    #[inline(always)]
    pub(crate) fn now(self) -> Instant {
        match self {
            Self::Tokio => tokio::time::Instant::now().into_std(),
            Self::System => Instant::now(),
        }
    }
}

#[inline(always)]
pub(super) fn after(start: Instant, duration: Duration) -> Instant {
    start + duration.min(CENTURY)
}

impl Attempt {
    #[inline(always)]
    pub(super) fn new(number: u32, deadline: Option<Instant>, clock: Clock) -> Self {
        Self { number, deadline, clock }
    }

    /// The attempt's number, from 1.
    #[must_use]
    #[inline(always)]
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

    /// When the driver cuts this attempt.
    #[inline(always)]
    pub(super) fn cut_at(&self) -> Option<Instant> {
        self.deadline.filter(|_| self.clock == Clock::Tokio)
    }
}
