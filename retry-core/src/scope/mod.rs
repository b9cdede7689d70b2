//! Limits that apply to every retried call inside a piece of work.

mod current;
mod limits;
mod retry_scope;
mod signal;

pub(crate) use current::{Deadline, current_deadline, current_limits};
pub(crate) use limits::Limits;
pub use retry_scope::{RetryScope, Scoped};
pub(crate) use signal::Listener;
