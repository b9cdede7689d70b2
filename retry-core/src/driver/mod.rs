//! Short loops that run attempts and wait between them. The session takes every decision.

mod blocking;
mod by_hand;
mod call;
mod closure;
mod error_form;
mod future;
mod hedgeable;
mod hedged;
mod hedged_closure;
mod invocation;
mod lent;
mod once;
mod operation;
mod options_slot;
mod pacer;
mod progressed;
mod redact;
#[cfg(feature = "stream")]
mod stream;
mod timeout;

pub(crate) use blocking::block;
pub use by_hand::RetrySession;
pub use call::{Call, Detailed, Outcome, Retry};
pub use closure::{
    retry, retry_blocking, retry_if, retry_if_blocking, retry_while, retry_while_blocking,
};
#[cfg(feature = "tower")]
pub(crate) use error_form::Detail;
pub(crate) use error_form::Plain;
pub use future::Driver;
pub use hedgeable::Hedgeable;
pub use hedged::{Copies, Hedged};
pub use lent::{Lent, retry_with};
pub use once::AttemptError;
pub use operation::Operation;
pub(crate) use operation::Rejected;
pub use options_slot::OptionsSlot;
#[cfg(feature = "stream")]
pub use stream::{RetryStream, retry_stream};
