//! The drivers that run attempts and wait between them. They take no decision of their own.

mod attempt;
mod blocking;
mod call;
mod closure;
mod cold;
mod course;
mod cut;
mod filters;
mod future;
mod history;
mod once;
mod operation;
mod site;
mod timer;

pub use attempt::Attempt;
pub(crate) use blocking::block;
pub use call::{Call, Detailed, Outcome, Retry};
pub use closure::{
    retry, retry_blocking, retry_if, retry_if_blocking, retry_while, retry_while_blocking,
};
pub(crate) use course::{Plain, Whole};
#[cfg(feature = "tower")]
pub(crate) use cut::Limited;
pub use cut::{BoxedCut, InlineCut};
pub use future::Driver;
pub use history::Keep;
pub use once::AttemptError;
pub use operation::{Answer, Operation, Question};
pub use site::OptionsSlot;
