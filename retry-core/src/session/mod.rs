//! One call's state. It classifies, decides, consults the budget and reports, and never sleeps.

mod attempt;
mod caller;
mod failed;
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
pub(crate) use failed::{Ending, Failed};
pub use hooks::Hooks;
#[cfg(feature = "grpc")]
pub(crate) use hooks::Pace;
pub use kept::{Kept, ParkedSlot, Slot};
pub use progress::Progress;
pub(crate) use state::Session;
pub(crate) use verdict::{Filters, entry_matches};
