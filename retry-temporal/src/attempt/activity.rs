//! One attempt of an activity.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures_util::FutureExt;
use method_retry::{ApplicationFailure, Call, Failure, Retry, RetryPolicy};
use temporalio_common::data_converters::{
    ActivitySerializationContext, RawValue, SerializationContextData,
};
use temporalio_sdk::ApplicationFailure as SdkFailure;
use temporalio_sdk::activities::{ActivityContext, ActivityError, ActivityInfo};

use super::failure::{fatal, to_failure};
use super::redact::Converter;
use super::report::{Report, listed};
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
/// The body's error as an application failure, with the annotation's filters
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
    let server = ctx.info().retry_policy.as_ref();
    result.map_err(|failed| {
        let report = match Report::of_attempt(failed, server) {
            (report, Some(ActivityError::Application(own))) => {
                let converter = converter(ctx, &own);
                report.with_own(*own, server, &converter)
            }
            (_, Some(own)) => return own,
            (report, None) => report,
        };
        fail(ctx, report, Some(&annotation))
    })
}

fn converter(ctx: &ActivityContext, failure: &SdkFailure) -> Converter {
    // Only the client has the worker's converter, and the SDK's test environment may have no client.
    let has_details = !matches!(failure.details::<RawValue>(), Ok(None));
    let payloads =
        has_details.then(|| ctx.client().options().data_converter.payload_converter().clone());
    Converter {
        payloads: payloads.unwrap_or_default(),
        context: SerializationContextData::Activity(ActivitySerializationContext::new()),
    }
}

/// Converts a [`Failure`] as [`run_activity`] does, for an activity that has no annotated
/// `async fn` to run. It knows no annotation, so of the filters it applies only the names and
/// whole variants in `do_not_retry`.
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
    fail(ctx, Report::of_failure(failure, ctx.info().retry_policy.as_ref()), None)
}

fn fail(
    ctx: &ActivityContext,
    mut report: Report,
    annotation: Option<&RetryPolicy>,
) -> ActivityError {
    let info = ctx.info();
    let server = info.retry_policy.as_ref();
    let verdict = match Verdict::new(&report, info.attempt, server, annotation) {
        // The server rejects a cancellation that it did not ask for, and retries after the timeout.
        Verdict::Cancelled if ctx.is_cancelled() => return ActivityError::cancelled(),
        Verdict::Backoff(wait) | Verdict::Wait(wait)
            if local::time_left(info).is_some_and(|left| wait >= left) =>
        {
            Verdict::Expired
        }
        verdict => verdict,
    };
    if info.is_local && verdict.retries() {
        report.failure_type = local::unlisted_type(report.failure_type, listed(server));
    }
    to_failure(report, verdict, server).into()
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
