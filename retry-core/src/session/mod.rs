//! One call's state. It classifies, decides, consults the budget and reports, and never sleeps.

mod attempt;
mod failed;
mod hooks;
mod kept;
mod report;
mod state;
mod verdict;

pub use attempt::Attempt;
pub(crate) use failed::{Ending, Failed};
pub use hooks::Hooks;
pub use kept::{Kept, ParkedSlot, Slot};
pub(crate) use state::{Caller, Session, Step};
pub(crate) use verdict::{Filters, entry_matches};
