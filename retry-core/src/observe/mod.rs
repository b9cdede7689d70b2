//! Makes retries visible. Nothing here runs when a first attempt succeeds.

mod event;
mod report;

pub(crate) use event::Hook;
pub use event::RetryEvent;
pub(crate) use report::{path_of, report_give_up, report_retry};
