//! A limit on retries that many calls share.

mod rule;
mod shared;
mod watch;

pub(crate) use rule::{Outcome, Turn};
pub use shared::RetryBudget;
pub(crate) use shared::Ticket;
