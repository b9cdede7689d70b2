//! The clock and the timer.

mod clock;
mod timer;

pub(crate) use clock::{Clock, after, sooner};
pub(crate) use timer::Timer;
pub use timer::{BoxedSleep, InlineSleep, Sleeper};
