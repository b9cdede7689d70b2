//! The SDK's options for an activity and for a child workflow.

use method_retry::{PolicyField, RetryOptions, RetryPolicy};
use temporalio_sdk::{ActivityCloseTimeouts, ActivityOptions, ChildWorkflowOptions};

use super::annotated::Annotated;
use super::cut::Cuts;
use super::error::PolicyError;
use super::refusal;
use super::server::ServerPolicy;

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
///
/// # Examples
///
/// ```
/// # use std::time::Duration;
/// # use method_retry::{RetryOptions, method_retry};
/// # use method_retry_temporal::activity_options;
/// #[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 10)]
/// async fn sync() -> std::io::Result<()> { Ok(()) }
///
/// let overrides = RetryOptions::builder().maximum_attempts(5).build();
/// let mut options = activity_options(sync(), &overrides)?;
/// options.heartbeat_timeout = Some(Duration::from_secs(2));
/// assert_eq!(options.retry_policy.unwrap().maximum_attempts(), 5);
/// # Ok::<(), method_retry_temporal::PolicyError>(())
/// ```
pub fn activity_options(
    activity: impl Annotated,
    overrides: &RetryOptions,
) -> Result<ActivityOptions, PolicyError> {
    let (policy, server) = merge(activity, overrides)?;
    let timeouts = match (server.attempt_timeout, server.total_timeout) {
        (Some(start_to_close), Some(schedule_to_close)) => {
            ActivityCloseTimeouts::ScheduleAndStartToClose { schedule_to_close, start_to_close }
        }
        (Some(attempt), None) => ActivityCloseTimeouts::StartToClose(attempt),
        (None, Some(total)) => ActivityCloseTimeouts::ScheduleToClose(total),
        (None, None) => {
            let reason = "an activity needs a timeout, by which a lost attempt \
                is noticed: set `attempt_timeout`, `total_timeout` or both";
            return Err(PolicyError::unsupported(&policy, PolicyField::AttemptTimeout, reason));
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
///
/// # Examples
///
/// ```
/// # use std::time::Duration;
/// # use method_retry::{RetryOptions, method_retry};
/// # use method_retry_temporal::child_workflow_options;
/// #[method_retry(initial_interval_secs = 60, total_timeout_secs = 3600)]
/// async fn ship() -> anyhow::Result<()> { Ok(()) }
///
/// let options = child_workflow_options(ship(), &RetryOptions::default())?;
/// assert_eq!(options.execution_timeout, Some(Duration::from_secs(3600)));
/// # Ok::<(), method_retry_temporal::PolicyError>(())
/// ```
pub fn child_workflow_options(
    workflow: impl Annotated,
    overrides: &RetryOptions,
) -> Result<ChildWorkflowOptions, PolicyError> {
    let (_, server) = merge(workflow, overrides)?;
    Ok(ChildWorkflowOptions::builder()
        .retry_policy(server.retry_policy)
        .maybe_run_timeout(server.attempt_timeout)
        .maybe_execution_timeout(server.total_timeout)
        .build())
}

/// The merged policy and the server's part of it, if the server and the worker between them
/// honour all of it.
fn merge(
    mut source: impl Annotated,
    overrides: &RetryOptions,
) -> Result<(RetryPolicy, ServerPolicy), PolicyError> {
    let own = source.own_policy().transpose()?;
    if let Some(own) = &own {
        refusal::check_annotation(own)?;
    }
    let cuts = Cuts::ask(&mut source, own.as_ref());
    let merged = source.merged_policy(overrides)?;
    refusal::check_merged(own.as_ref(), &merged)?;
    let server = ServerPolicy::new(&merged, cuts.are_retried(&merged)?);
    Ok((merged, server))
}
