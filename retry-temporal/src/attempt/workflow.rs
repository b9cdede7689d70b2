//! One run of a workflow that has a retry policy.

use std::time::Duration;

use method_retry::{Call, FailureClass, Retry};
use temporalio_sdk::{
    OutgoingWorkflowError, TimerResult, WorkflowContext, WorkflowResult, WorkflowTermination,
};

use super::annotation_of;
use super::report::{Report, stopped};
use super::verdict::Verdict;
use crate::policy::LONGEST;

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
    // For a workflow the server cuts a hint down to `maximum_interval`, so this run waits the rest.
    if let (Verdict::Wait(wait), Some(cap)) = (verdict, server.and_then(|it| it.maximum_interval()))
        && let Some(rest) = wait.checked_sub(cap).filter(|rest| !rest.is_zero())
    {
        verdict = if time_left(ctx).is_some_and(|left| rest >= left) {
            Verdict::HintTooLong(wait)
        } else if ctx.timer(rest.min(LONGEST)).await == TimerResult::Cancelled {
            Verdict::Cancelled
        } else {
            Verdict::Wait(cap)
        };
    }
    Err(match verdict {
        Verdict::Cancelled => WorkflowTermination::cancelled(),
        verdict => report.into_failure(verdict).into(),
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

/// At least this long remains before the run times out, if it can.
fn time_left<W>(ctx: &WorkflowContext<W>) -> Option<Duration> {
    let info = ctx.info();
    let timeout = info.run_timeout().filter(|timeout| !timeout.is_zero())?;
    let elapsed = ctx.workflow_time()?.duration_since(info.start_time()?);
    Some(timeout.saturating_sub(elapsed.unwrap_or_default()))
}
