//! Short loops that run attempts and wait between them. The session takes every decision.

mod blocking;
mod call;
mod closure;
mod future;
mod hedgeable;
mod hedged;
mod hedged_closure;
mod once;
mod operation;
mod redact;

pub(crate) use blocking::block;
pub use call::{Call, Detailed, Outcome, Retry};
pub use closure::{
    retry, retry_blocking, retry_if, retry_if_blocking, retry_while, retry_while_blocking,
};
pub use future::Driver;
pub use hedgeable::Hedgeable;
pub use hedged::{Copies, Hedged};
pub use once::AttemptError;
#[cfg(feature = "tower")]
pub(crate) use operation::Detail;
pub(crate) use operation::Plain;
pub use operation::{Operation, OptionsSlot};
