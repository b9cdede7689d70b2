//! Reading the time.

use std::time::{Duration, Instant};

/// Stands in for a longer time, which an `Instant` may be unable to hold.
const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

/// The clock that times a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    /// Tokio's, which tests can pause.
    Tokio,
    /// The system's, for blocking code.
    System,
}

impl Clock {
    #[inline]
    pub(crate) fn now(self) -> Instant {
        match self {
            Self::Tokio => tokio::time::Instant::now().into_std(),
            Self::System => Instant::now(),
        }
    }
}

/// `start + duration`, without overflow.
#[inline]
pub(crate) fn after(start: Instant, duration: Duration) -> Instant {
    start + duration.min(CENTURY)
}

/// The tighter of two optional limits.
#[inline]
pub(crate) fn sooner<T: Ord>(left: Option<T>, right: Option<T>) -> Option<T> {
    match (left, right) {
        (Some(left), Some(right)) => Some(left.min(right)),
        (left, right) => left.or(right),
    }
}
