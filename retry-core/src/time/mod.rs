//! The clock and the timer.

mod clock;
#[cfg(feature = "config")]
mod spare;
mod throttle;
mod timer;

pub(crate) use clock::{Clock, after, sooner};
pub(crate) use throttle::Throttle;
pub(crate) use timer::Timer;
pub use timer::{BoxedSleep, InlineSleep, Sleeper};
