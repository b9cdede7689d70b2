//! The workflow's side: an annotation and its overrides become the SDK's options.

mod annotated;
mod error;
mod refusal;
mod server;

use method_retry::RetryOptions;
use temporalio_sdk::{ActivityCloseTimeouts, ActivityOptions, ChildWorkflowOptions};

pub use annotated::Annotated;
pub(crate) use annotated::longest_hint;
pub use error::PolicyError;
pub(crate) use refusal::check_annotation;
use server::ServerPolicy;
pub(crate) use server::{LONGEST, options_of};

/// The options with which the server retries an activity by its annotation, merged with
/// `overrides`, whose set fields win.
///
/// `attempt_timeout` becomes the start-to-close timeout, and `total_timeout` the schedule-to-close
/// timeout. The result's other fields, such as its task queue, are yours to set.
///
/// # Errors
///
/// Names the field, if the merge is invalid, has neither timeout, or asks for something that the
/// server cannot do.
pub fn activity_options(
    activity: impl Annotated,
    overrides: &RetryOptions,
) -> Result<ActivityOptions, PolicyError> {
    let policy = refusal::merge(activity, overrides)?;
    let server = ServerPolicy::new(&policy);
    let timeouts = match (server.attempt_timeout, server.total_timeout) {
        (Some(start_to_close), Some(schedule_to_close)) => {
            ActivityCloseTimeouts::ScheduleAndStartToClose { schedule_to_close, start_to_close }
        }
        (Some(attempt), None) => ActivityCloseTimeouts::StartToClose(attempt),
        (None, Some(total)) => ActivityCloseTimeouts::ScheduleToClose(total),
        (None, None) => {
            let reason = "an activity needs a timeout, by which the server notices a lost \
                worker: set `attempt_timeout`, `total_timeout` or both";
            return Err(PolicyError::unsupported(&policy, "attempt_timeout", reason));
        }
    };
    let options = ActivityOptions::with_close_timeouts(timeouts);
    Ok(options.retry_policy(server.retry_policy).build())
}

/// The options with which the server retries a child workflow by its annotation, merged with
/// `overrides`, whose set fields win.
///
/// `attempt_timeout` becomes the run timeout, and `total_timeout` the execution timeout. Neither
/// is required. The result's other fields, such as its workflow id, are yours to set.
///
/// # Errors
///
/// Names the field, if the merge is invalid or asks for something that the server cannot do.
pub fn child_workflow_options(
    workflow: impl Annotated,
    overrides: &RetryOptions,
) -> Result<ChildWorkflowOptions, PolicyError> {
    let server = ServerPolicy::new(&refusal::merge(workflow, overrides)?);
    Ok(ChildWorkflowOptions::builder()
        .retry_policy(server.retry_policy)
        .maybe_run_timeout(server.attempt_timeout)
        .maybe_execution_timeout(server.total_timeout)
        .build())
}
