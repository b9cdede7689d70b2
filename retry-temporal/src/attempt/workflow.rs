//! One run of a workflow that has a retry policy.

use method_retry::{Call, FailureClass, Retry};
use temporalio_sdk::{OutgoingWorkflowError, WorkflowContext, WorkflowResult, WorkflowTermination};

use super::failure::{stopped, to_failure};
use super::hint::wait_above_cap;
use super::report::Report;
use super::verdict::Verdict;
use crate::policy::annotation_of;

/// Runs `call` as one attempt of a workflow. It never retries in process: the server starts a new
/// run, by the [options](crate::child_workflow_options) that the parent gave it.
///
/// It reads no clock but the workflow's, so it is as deterministic as the body. The body's
/// `attempt = …` has the server's attempt number, and no timeout.
///
/// # Errors
///
/// The body's error as an application failure, with the annotation's patterns and `retry_if`
/// applied. A call whose policy would be partly ignored fails without a retry.
///
/// # Examples
///
/// ```
/// # use method_retry::{ApplicationFailure, method_retry};
/// # use method_retry_temporal::run_workflow;
/// # use temporalio_sdk::{WorkflowContext, WorkflowResult};
/// #[method_retry(initial_interval_secs = 60, maximum_attempts = 3)]
/// async fn ship(address: &str) -> Result<(), ApplicationFailure> { Ok(()) }
///
/// async fn run<W>(ctx: &WorkflowContext<W>, address: String) -> WorkflowResult<()> {
///     run_workflow(ctx, ship(&address)).await
/// }
/// ```
pub async fn run_workflow<W, T, E: 'static>(
    ctx: &WorkflowContext<W>,
    call: Retry<impl Call<Output = Result<T, E>>>,
) -> WorkflowResult<T> {
    let annotation = annotation_of(&call)?;
    let info = ctx.info();
    let (report, own) = match call.once(info.attempt(), None).await {
        Ok(value) => return Ok(value),
        Err(failed) => Report::of_attempt(failed),
    };
    let is_retryable = report.class != FailureClass::NonRetryable;
    let is_called_off = ctx.cancellation_token().is_cancelled();
    match own {
        Some(WorkflowTermination::Failed(own)) => {
            return Err(sdk_failure(own, is_retryable, is_called_off));
        }
        Some(own) => return Err(own),
        // A new run would know nothing of the request to cancel.
        None if is_called_off && is_retryable => return Err(WorkflowTermination::cancelled()),
        None => {}
    }

    let server = info.retry_policy();
    let mut verdict = Verdict::new(&report, info.attempt(), server.as_ref(), Some(&annotation));
    if let Verdict::Wait(wait) = verdict {
        verdict = wait_above_cap(ctx, wait).await;
    }
    Err(match verdict {
        Verdict::Cancelled => WorkflowTermination::cancelled(),
        verdict => to_failure(report, verdict).into(),
    })
}

/// One of the SDK's own failures, changed only where the annotation or a cancellation forbids
/// another run.
fn sdk_failure(
    own: OutgoingWorkflowError,
    is_retryable: bool,
    is_called_off: bool,
) -> WorkflowTermination {
    // The SDK retries the workflow task for the first, and cancels the run for the second.
    let is_no_failure = matches!(own, OutgoingWorkflowError::PayloadConversion(_))
        || (is_called_off && own.as_cancelled().is_some());
    match own {
        _ if is_no_failure || (is_retryable && !is_called_off) => WorkflowTermination::Failed(own),
        OutgoingWorkflowError::Application(failure) => stopped(*failure).into(),
        _ => stopped(own).into(),
    }
}
