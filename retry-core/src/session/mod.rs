//! One call's state. It classifies, decides, consults the budget and reports, and never sleeps.
//!
//! `Session` knows the types of a call's result, and only moves it about. `Retries` takes the
//! decisions. It is not generic, so a program compiles it once, however many error types it has.

mod attempt;
mod caller;
#[cfg(feature = "config")]
mod configured;
mod copies;
mod ending;
mod erased;
mod failed;
mod first;
mod funding;
mod hedge_report;
mod hooks;
mod inspected;
mod kept;
mod long_lived;
mod progress;
mod report;
mod retries;
mod situation;
mod state;
mod step;
mod verdict;

pub use attempt::Attempt;
pub(crate) use caller::Caller;
pub(crate) use copies::{CopyVerdict, judge_copy};
pub(crate) use ending::Ending;
pub(crate) use erased::WithError;
pub use failed::Failed;
pub(crate) use first::after_first_success;
pub(crate) use hedge_report::{copy_sent, copy_won};
#[cfg(feature = "grpc")]
pub(crate) use hooks::Pace;
pub use hooks::{AcceptsEveryValue, Check, Hooks};
pub use kept::{Kept, ParkedSlot, Slot};
pub use progress::Progress;
pub(crate) use state::Session;
pub(crate) use step::Step;
pub(crate) use verdict::{Filters, entry_matches};
