//! One attempt of an activity.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use method_retry::{ApplicationFailure, Call, Failure, FailureClass, Retry, RetryPolicy};
use temporalio_sdk::activities::{ActivityContext, ActivityError, ActivityInfo};

use super::annotation_of;
use super::report::{Report, fatal, stopped};
use super::verdict::Verdict;

/// Runs `call` as one attempt of an activity. It never retries in process: the server does, by
/// the [options](crate::activity_options) that the workflow gave it.
///
/// The body's `attempt = …` has the server's attempt number and the time left. When that time is
/// up the body is dropped, as it is in process.
///
/// # Errors
///
/// The body's error as an application failure, with the annotation's patterns and `retry_if`
/// applied. A panic, or a call whose policy would be partly ignored, fails without a retry.
pub async fn run_activity<T, E: 'static>(
    ctx: &ActivityContext,
    call: Retry<impl Call<Output = Result<T, E>>>,
) -> Result<T, ActivityError> {
    let annotation = annotation_of(&call).map_err(|refused| fatal(&refused))?;
    let timeout = timeout(ctx.info());
    let attempt = AssertUnwindSafe(call.once(ctx.info().attempt, timeout)).catch_unwind();
    let outcome = match timeout {
        // The worker itself times a local activity, and demands a result of it.
        Some(timeout) if !ctx.info().is_local => tokio::time::timeout(timeout, attempt)
            .await
            // Reporting nothing leaves the server to record the timeout, and no failure races it.
            .map_err(|_| ActivityError::WillCompleteAsync)?,
        _ => attempt.await,
    };
    let result = outcome.map_err(|panic| fatal(&panicked(&*panic)))?;
    result.map_err(|failed| match Report::of_attempt(failed) {
        (report, Some(ActivityError::Application(own)))
            if report.class == FailureClass::NonRetryable =>
        {
            stopped(*own).into()
        }
        (_, Some(own)) => own,
        (report, None) => fail(ctx, report, Some(&annotation)),
    })
}

/// Converts a [`Failure`] as [`run_activity`] does, for an activity that has no annotated
/// `async fn` to run. It knows no annotation, so it applies no pattern and no `retry_if`.
pub fn activity_error(ctx: &ActivityContext, failure: &(impl Failure + ?Sized)) -> ActivityError {
    fail(ctx, Report::of_failure(failure), None)
}

fn fail(ctx: &ActivityContext, report: Report, annotation: Option<&RetryPolicy>) -> ActivityError {
    let info = ctx.info();
    match Verdict::new(&report, info.attempt, info.retry_policy.as_ref(), annotation) {
        // The server rejects a cancellation that it did not ask for, and retries after the timeout.
        Verdict::Cancelled if ctx.is_cancelled() => ActivityError::cancelled(),
        verdict => report.into_failure(verdict).into(),
    }
}

/// Both times are the server's, so the worker's clock may be wrong.
fn timeout(info: &ActivityInfo) -> Option<Duration> {
    let left = info.deadline?.duration_since(info.started_time?);
    Some(left.unwrap_or_default())
}

fn panicked(panic: &(dyn Any + Send)) -> ApplicationFailure {
    let message = (panic.downcast_ref::<&str>().copied())
        .or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    ApplicationFailure::non_retryable("Panic", message.unwrap_or("the activity panicked"))
}
