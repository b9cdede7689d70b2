//! The worker's side: one attempt runs, and its failure goes to the server.
//!
//! An error is described (`report`), judged (`verdict`), and put in the SDK's terms (`failure`).

mod activity;
mod failure;
mod hint;
mod redact;
mod report;
mod verdict;
mod workflow;

pub use activity::{activity_error, run_activity};
pub use workflow::run_workflow;
