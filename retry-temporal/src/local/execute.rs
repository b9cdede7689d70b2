//! Starts a local activity from a workflow.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use temporalio_common::ActivityDefinition;
use temporalio_sdk::{ActivityExecutionError, WorkflowContext};

use super::deadline::set_deadline;
use super::error::as_from_server;
use super::options::LocalActivityOptions;
use crate::policy::LONGEST;

/// Starts `activity` as a local activity, and gives its result after any retries. The activity
/// makes each attempt with [`run_activity`](crate::run_activity).
///
/// It is cancelled with the workflow, or by the options' `cancellation_token`.
///
/// # Errors
///
/// An error of the same shape as a normal activity's: its cause is the last failure, and
/// [`activity_stop_reason`](crate::activity_stop_reason) says why the retries ended.
///
/// # Examples
///
/// ```
/// # use method_retry::{RetryOptions, method_retry};
/// # use method_retry_temporal::{execute_local_activity, local_activity_options, run_activity};
/// # use temporalio_sdk::activities::{ActivityContext, ActivityError, activities};
/// # use temporalio_sdk::{WorkflowContext, WorkflowResult};
/// #[method_retry(initial_interval_ms = 100, attempt_timeout_secs = 2)]
/// async fn quote(item: u32) -> std::io::Result<u64> { Ok(4200) }
///
/// struct Prices;
///
/// #[activities]
/// impl Prices {
///     #[activity]
///     async fn quote(ctx: ActivityContext, item: u32) -> Result<u64, ActivityError> {
///         run_activity(&ctx, quote(item)).await
///     }
/// }
///
/// async fn price<W>(ctx: &WorkflowContext<W>, item: u32) -> WorkflowResult<u64> {
///     let options = local_activity_options(quote(item), &RetryOptions::default())?;
///     Ok(execute_local_activity(ctx, Prices::quote, item, options).await?)
/// }
/// # fn main() {}
/// ```
pub fn execute_local_activity<W, A: ActivityDefinition>(
    ctx: &WorkflowContext<W>,
    activity: A,
    input: impl Into<A::Input>,
    options: LocalActivityOptions,
) -> impl Future<Output = Result<A::Output, ActivityExecutionError>> {
    let mut options = options.0;
    let (name, policy) = (activity.name().to_owned(), options.retry_policy.clone());
    let total_timeout = options.schedule_to_close_timeout;
    if let Some(deadline) = total_timeout.and_then(|total| ctx.workflow_time()?.checked_add(total))
    {
        set_deadline(&mut options.retry_policy, deadline);
    }
    // Left unset, it would be 100 s.
    options.schedule_to_close_timeout.get_or_insert(LONGEST);

    let running = ctx.execute_local_activity(activity, input, options);
    async move {
        let mut running = pin!(running);
        // When the SDK moves between an attempt and a wait, it keeps no waker until the next poll.
        let result = poll_fn(|cx| match running.as_mut().poll(cx) {
            Poll::Pending => running.as_mut().poll(cx),
            ready @ Poll::Ready(_) => ready,
        });
        result.await.map_err(|error| as_from_server(error, name, &policy, ctx.payload_converter()))
    }
}
