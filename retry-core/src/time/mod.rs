//! The clock and the timer, on whichever runtime the features and the target select.

mod boxed;
mod clock;
mod log_limiter;
mod sleep;
mod spare;
mod timer;

pub(crate) use boxed::BoxedSleep;
#[cfg(feature = "http")]
pub(crate) use clock::calendar_time;
pub(crate) use clock::{Clock, Instant, after, sooner};
pub(crate) use log_limiter::LogLimiter;
pub use sleep::InlineSleep;
pub use sleep::sleeper::Sleeper;
pub use timer::SleepSlot;
pub(crate) use timer::{SHORTEST_WAIT, Timer};

// Frees a future from the cooperative budget of its task, which only tokio has.
#[cfg(not(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown")))))]
pub(crate) use std::convert::identity as unconstrained;
#[cfg(all(feature = "tokio", not(all(target_family = "wasm", target_os = "unknown"))))]
pub(crate) use tokio::task::coop::unconstrained;
