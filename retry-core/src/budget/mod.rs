//! A limit on retries that many calls share.

mod health;
mod rule;
mod shared;
mod watch;

pub(crate) use health::Outcome;
pub(crate) use rule::Turn;
pub use shared::RetryBudget;
pub(crate) use shared::Ticket;
