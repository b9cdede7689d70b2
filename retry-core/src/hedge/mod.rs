//! When a slow attempt gets a second copy, and the race between the copies.

mod allowance;
mod latencies;
mod meter;
mod race;
mod shared;

pub(crate) use meter::Meter;
pub(crate) use race::Race;
pub use shared::Hedge;
