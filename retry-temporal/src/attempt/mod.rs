//! The worker's side: one attempt runs, and its failure goes to the server.

mod activity;
mod report;
mod verdict;
mod workflow;

use method_retry::{Call, Retry, RetryPolicy};

pub use activity::{activity_error, run_activity};
pub use workflow::run_workflow;

use crate::PolicyError;
use crate::policy::check_annotation;

/// The call's annotation, if running the call here would lose nothing of its policy.
fn annotation_of(call: &Retry<impl Call>) -> Result<RetryPolicy, PolicyError> {
    let policy = call.policy()?;
    check_annotation(&policy)?;
    Ok(policy)
}
