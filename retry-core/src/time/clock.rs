//! Reading the time.

#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
use std::time as platform;
use std::time::Duration;

pub(crate) use platform::Instant;
// The standard library's clocks panic in a browser.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
use web_time as platform;

/// Stands in for a longer time, which an `Instant` may be unable to hold.
const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

/// The clock that times a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    /// Tokio's, which tests can pause. Where there is no tokio, it is the system's.
    Runtime,
    /// The system's, for blocking code.
    System,
}

impl Clock {
    #[inline]
    pub(crate) fn now(self) -> Instant {
        match self {
            #[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
            Self::Runtime => tokio::time::Instant::now().into_std(),
            #[cfg(not(all(
                feature = "tokio",
                not(all(target_family = "wasm", target_os = "unknown"))
            )))]
            Self::Runtime => Instant::now(),
            Self::System => Instant::now(),
        }
    }
}

/// The date and time, which unlike an `Instant` can be compared with a server's.
#[cfg(feature = "http")]
pub(crate) fn calendar_time() -> std::time::SystemTime {
    std::time::UNIX_EPOCH + platform::UNIX_EPOCH.elapsed().unwrap_or_default()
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
