//! One run of a workflow that has a retry policy.

use method_retry::{Call, FailureClass, Retry};
use temporalio_common::data_converters::{SerializationContextData, WorkflowSerializationContext};
use temporalio_sdk::{OutgoingWorkflowError, WorkflowContext, WorkflowResult, WorkflowTermination};

use super::failure::to_failure;
use super::hint::wait_above_cap;
use super::redact::Converter;
use super::report::{Report, Text};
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
/// The body's error as an application failure, with the annotation's filters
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
    let server = info.retry_policy();
    let server = server.as_ref();
    let (mut report, own) = match call.once(info.attempt(), None).await {
        Ok(value) => return Ok(value),
        Err(failed) => Report::of_attempt(failed, server),
    };
    let is_called_off = ctx.cancellation_token().is_cancelled();
    match own {
        Some(WorkflowTermination::Failed(own)) if !is_no_failure(&own, is_called_off) => {
            let converter = converter(ctx);
            match converter.redact_outcome(own) {
                OutgoingWorkflowError::Application(own) => {
                    report = report.with_own(*own, server, &converter);
                }
                own if report.class == FailureClass::Retryable
                    && !(report.is_listed || is_called_off) =>
                {
                    return Err(WorkflowTermination::Failed(own));
                }
                // It has no flag or delay to set, so it becomes the cause of a failure that has.
                own => (report.text, report.failure_type) = (Text::wrapping(own.into()), None),
            }
            if is_called_off {
                report.class = FailureClass::NonRetryable;
            }
        }
        Some(own) => return Err(own),
        // A new run would know nothing of the request to cancel.
        None if is_called_off && report.class != FailureClass::NonRetryable => {
            return Err(WorkflowTermination::cancelled());
        }
        None => {}
    }

    let mut verdict = Verdict::new(&report, info.attempt(), server, Some(&annotation));
    if let Verdict::Wait(wait) = verdict {
        verdict = wait_above_cap(ctx, wait).await;
    }
    Err(match verdict {
        Verdict::Cancelled => WorkflowTermination::cancelled(),
        verdict => to_failure(report, verdict, server).into(),
    })
}

/// The SDK retries the workflow task for a payload's error, and cancels the run for a cancellation
/// that was asked for.
fn is_no_failure(own: &OutgoingWorkflowError, is_called_off: bool) -> bool {
    matches!(own, OutgoingWorkflowError::PayloadConversion(_))
        || (is_called_off && own.as_cancelled().is_some())
}

fn converter<W>(ctx: &WorkflowContext<W>) -> Converter {
    Converter {
        payloads: ctx.payload_converter().clone(),
        context: SerializationContextData::Workflow(WorkflowSerializationContext::new()),
    }
}
