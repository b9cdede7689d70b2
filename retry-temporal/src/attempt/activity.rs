//! One attempt of an activity.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use method_retry::{ApplicationFailure, Call, Failure, FailureClass, Retry, RetryPolicy};
use temporalio_common::RetryPolicy as SdkPolicy;
use temporalio_sdk::activities::{ActivityContext, ActivityError, ActivityInfo};

use super::failure::{fatal, stopped, to_failure};
use super::report::Report;
use super::verdict::Verdict;
use crate::local;
use crate::policy::annotation_of;

/// How long a local attempt that is out of time waits for the SDK to record that.
const GRACE: Duration = Duration::from_secs(30);

/// Runs `call` as one attempt of an activity or a local activity. It never retries in process:
/// Temporal does, by the [options](crate::activity_options) that the workflow gave it.
///
/// The body's `attempt = …` has Temporal's attempt number and the time left. When that time is
/// up the body is dropped, as it is in process.
///
/// # Errors
///
/// The body's error as an application failure, with the annotation's patterns and `retry_if`
/// applied. A panic, or a call whose policy would be partly ignored, fails without a retry.
///
/// # Examples
///
/// ```
/// # use method_retry::method_retry;
/// # use method_retry_temporal::run_activity;
/// # use temporalio_sdk::activities::{ActivityContext, ActivityError};
/// #[method_retry(initial_interval_secs = 1, do_not_retry = [std::io::ErrorKind::NotFound])]
/// async fn load(key: &str) -> std::io::Result<String> { Ok(key.to_owned()) }
///
/// async fn activity(ctx: ActivityContext, key: String) -> Result<String, ActivityError> {
///     run_activity(&ctx, load(&key)).await
/// }
/// ```
pub async fn run_activity<T, E: 'static>(
    ctx: &ActivityContext,
    call: Retry<impl Call<Output = Result<T, E>>>,
) -> Result<T, ActivityError> {
    let annotation = annotation_of(&call).map_err(|refused| fatal(&refused))?;
    let timeout = timeout(ctx.info());
    let attempt = AssertUnwindSafe(call.once(ctx.info().attempt, timeout)).catch_unwind();
    let outcome = match timeout {
        Some(timeout) => tokio::time::timeout(timeout, attempt).await,
        None => Ok(attempt.await),
    };
    let Ok(outcome) = outcome else {
        return Err(timed_out(ctx).await);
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
///
/// # Examples
///
/// ```
/// # use method_retry_temporal::activity_error;
/// # use temporalio_sdk::activities::{ActivityContext, ActivityError};
/// async fn activity(ctx: ActivityContext, path: String) -> Result<String, ActivityError> {
///     std::fs::read_to_string(path).map_err(|error| activity_error(&ctx, &error))
/// }
/// ```
pub fn activity_error(ctx: &ActivityContext, failure: &(impl Failure + ?Sized)) -> ActivityError {
    fail(ctx, Report::of_failure(failure), None)
}

fn fail(
    ctx: &ActivityContext,
    mut report: Report,
    annotation: Option<&RetryPolicy>,
) -> ActivityError {
    let info = ctx.info();
    let verdict = match Verdict::new(&report, info.attempt, info.retry_policy.as_ref(), annotation)
    {
        // The server rejects a cancellation that it did not ask for, and retries after the timeout.
        Verdict::Cancelled if ctx.is_cancelled() => return ActivityError::cancelled(),
        verdict @ (Verdict::Backoff(wait) | Verdict::Wait(wait)) if info.is_local => {
            if local::time_left(info).is_some_and(|left| wait >= left) {
                Verdict::Expired
            } else {
                // The SDK would stop at this type. The workflow never sees a retried failure.
                report.failure_type.take_if(|name| is_listed_in_any_case(info, name));
                verdict
            }
        }
        verdict => verdict,
    };
    to_failure(report, verdict).into()
}

/// How the SDK matches the list of a local activity, unlike the server.
fn is_listed_in_any_case(info: &ActivityInfo, name: &str) -> bool {
    let mut listed = info.retry_policy.iter().flat_map(SdkPolicy::non_retryable_error_types);
    listed.any(|listed| listed.to_lowercase() == name.to_lowercase())
}

fn timeout(info: &ActivityInfo) -> Option<Duration> {
    // Both times are from one clock, so the worker's may be wrong.
    let left = info.deadline?.duration_since(info.started_time?).unwrap_or_default();
    // On a local retry, `deadline` counts `total_timeout` from that retry.
    let total_left = local::time_left(info).filter(|_| info.attempt > 1);
    Some(total_left.map_or(left, |total_left| left.min(total_left)))
}

/// Leaves it to Temporal to record the timeout, so that no failure races it.
async fn timed_out(ctx: &ActivityContext) -> ActivityError {
    if !ctx.info().is_local {
        return ActivityError::WillCompleteAsync;
    }
    // A local activity must give a result. The SDK records the timeout, cancels the attempt, and
    // from then on ignores that result.
    match tokio::time::timeout(GRACE, ctx.cancelled()).await {
        Ok(()) => ActivityError::cancelled(),
        Err(_) => fatal(&ApplicationFailure::new("TimedOut", "the attempt ran out of time")).into(),
    }
}

fn panicked(panic: &(dyn Any + Send)) -> ApplicationFailure {
    let message = (panic.downcast_ref::<&str>().copied())
        .or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    ApplicationFailure::non_retryable("Panic", message.unwrap_or("the activity panicked"))
}
