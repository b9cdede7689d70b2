//! What lies between the socket and the routes: connections, faults and the record of requests.

mod exchange;
mod faults;
mod listener;

pub use exchange::{Exchange, Route};
pub use faults::Fault;
pub(crate) use faults::FaultPlan;
pub(crate) use listener::{accept, self_signed};
