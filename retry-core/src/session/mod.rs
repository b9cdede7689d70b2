//! One call's state. It classifies, decides, consults the budget and reports, and never sleeps.

mod attempt;
mod caller;
#[cfg(feature = "config")]
mod configured;
mod copies;
mod failed;
mod hedge_report;
mod hooks;
mod kept;
mod long_lived;
mod progress;
mod report;
mod retries;
mod situation;
mod state;
mod verdict;

pub use attempt::Attempt;
pub(crate) use caller::{Caller, Step};
pub(crate) use copies::{CopyVerdict, judge_copy};
pub(crate) use failed::{Ending, Failed};
pub(crate) use hedge_report::{copy_sent, copy_won};
pub use hooks::Hooks;
#[cfg(feature = "grpc")]
pub(crate) use hooks::Pace;
pub use kept::{Kept, ParkedSlot, Slot};
pub use progress::Progress;
pub(crate) use state::Session;
pub(crate) use verdict::{Filters, entry_matches};
