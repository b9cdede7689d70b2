//! The drivers that run attempts and wait between them. They take no decision of their own.

mod attempt;
mod blocking;
mod call;
mod closure;
mod course;
mod cut;
mod future;
mod once;
mod operation;
mod progress;
mod timer;

pub use attempt::Attempt;
pub use blocking::run_blocking;
pub(crate) use blocking::run_blocking_detailed;
pub use call::{Call, Detailed, Outcome, Retry};
pub use closure::{
    retry, retry_blocking, retry_if, retry_if_blocking, retry_while, retry_while_blocking,
};
pub use course::Keep;
#[cfg(feature = "tower")]
pub(crate) use cut::Limited;
pub use cut::{BoxedCut, InlineCut};
pub use future::Driver;
pub use once::AttemptError;
pub use operation::{Answer, Operation, Question};
