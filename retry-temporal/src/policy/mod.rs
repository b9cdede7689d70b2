//! The workflow's side: an annotation and its overrides become the SDK's options.

mod annotated;
mod cut;
mod error;
mod options;
mod refusal;
mod server;

pub use annotated::Annotated;
pub(crate) use annotated::longest_hint;
pub use error::PolicyError;
pub use options::{activity_options, child_workflow_options};
pub(crate) use refusal::annotation_of;
pub(crate) use server::{LONGEST, START_TO_CLOSE, options_of};
