//! What is particular to a workflow as the retried call.

use method_retry::{RetryOptions, StopReason, method_retry};
use method_retry_temporal::{
    activity_options, child_workflow_options, child_workflow_stop_reason, run_workflow,
};
use temporalio_common::error::IncomingError;
use temporalio_sdk::{
    ApplicationFailure, ChildWorkflowExecutionError, ContinueAsNewOptions, WorkflowContext,
    WorkflowResult,
};

use crate::harness::{Child, Server};
use crate::payment::{PaymentError, patient, pay, secs, throttled, unreached};

type Context = WorkflowContext<Child>;

/// Runs `body` with two attempts, each of at most ten minutes.
async fn run<F: Future<Output = WorkflowResult<u32>> + 'static>(
    body: impl Fn(Context) -> F + Send + Sync + 'static,
) -> Result<u32, ChildWorkflowExecutionError> {
    let options = || child_workflow_options(pay(&unreached), &patient().build());
    Server::run(async |server| server.child(options, body).await).await
}

/// Cancels the parent, which passes the request on to this child.
async fn get_cancelled(ctx: &Context) {
    let parent = ctx.info().parent().unwrap().workflow_id().to_owned();
    ctx.external_workflow(parent, None).cancel(None).await.unwrap();
    ctx.cancelled().await;
}

/// The parent's error, when the child fails with `error` after it was asked to cancel.
async fn after_cancelling(error: PaymentError) -> ChildWorkflowExecutionError {
    #[method_retry(initial_interval_secs = 1)]
    async fn fail(ctx: &Context, error: PaymentError) -> Result<u32, PaymentError> {
        get_cancelled(ctx).await;
        Err(error)
    }
    let body = move |ctx| {
        let error = error.clone();
        async move { run_workflow(&ctx, fail(&ctx, error)).await }
    };
    run(body).await.unwrap_err()
}

#[tokio::test]
async fn a_cancelled_run_is_not_retried_whatever_error_the_body_makes_of_it() {
    let error = after_cancelling(PaymentError::Busy).await;
    assert!(error.as_cancelled().is_some(), "{error:?}");
    assert_eq!(child_workflow_stop_reason(&error), Some(StopReason::Cancelled));
}

#[tokio::test]
async fn a_final_failure_outlives_a_request_to_cancel() {
    let error = after_cancelling(PaymentError::Corrupt).await;
    assert_eq!(error.cause().unwrap().failure().message, "corrupt");
}

#[tokio::test]
async fn a_failure_of_the_sdk_is_final_after_a_request_to_cancel() {
    #[method_retry(initial_interval_secs = 1)]
    async fn compensate(ctx: &Context) -> WorkflowResult<u32> {
        get_cancelled(ctx).await;
        Err(ApplicationFailure::new("no refund").into())
    }
    let result = run(async |ctx| run_workflow(&ctx, compensate(&ctx)).await).await;
    let reason = child_workflow_stop_reason(&result.unwrap_err());
    assert_eq!(reason, Some(StopReason::NonRetryable));
}

#[tokio::test]
async fn continue_as_new_is_no_failure_even_to_retry_if() {
    #[method_retry(initial_interval_secs = 1, retry_if = |_| false)]
    async fn twice(ctx: &Context) -> WorkflowResult<u32> {
        if ctx.info().continued_from_run_id().is_none() {
            ctx.continue_as_new(ctx.workflow_id().to_owned(), ContinueAsNewOptions::default())?;
        }
        Ok(ctx.info().attempt())
    }
    let body = async |ctx| run_workflow(&ctx, twice(&ctx)).await;
    assert_eq!(run(body).await.unwrap(), 1);
}

#[tokio::test]
async fn retry_if_applies_to_the_failures_of_the_sdk() {
    #[method_retry(initial_interval_secs = 1, retry_if = |_| retry)]
    async fn fail(retry: bool) -> WorkflowResult<u32> {
        Err(ApplicationFailure::new("native").into())
    }
    for (retry, reason) in [(true, StopReason::MaximumAttempts), (false, StopReason::NonRetryable)]
    {
        let body = move |ctx| async move { run_workflow(&ctx, fail(retry)).await };
        let error = run(body).await.unwrap_err();
        assert_eq!(child_workflow_stop_reason(&error), Some(reason));
        assert_eq!(error.cause().unwrap().failure().message, "native");
    }
}

#[tokio::test]
async fn a_hint_that_the_run_has_no_time_for_stops_the_retries() {
    let overrides = RetryOptions::builder().maximum_interval(secs(1)).attempt_timeout(secs(60));
    let overrides = overrides.build();
    let options = move || child_workflow_options(pay(&unreached), &overrides);
    let body = async |ctx| run_workflow(&ctx, pay(&|_| Some(Err(throttled(90))))).await;
    let result = Server::run(async |server| server.child(options, body).await).await;
    let reason = child_workflow_stop_reason(&result.unwrap_err());
    assert_eq!(reason, Some(StopReason::RetryAfterTooLong));
}

#[tokio::test]
async fn a_hint_past_the_total_timeout_ends_with_the_failure_that_gave_it() {
    let overrides = RetryOptions::builder().maximum_interval(secs(1)).total_timeout(secs(60));
    let overrides = overrides.build();
    let options = move || child_workflow_options(pay(&unreached), &overrides);
    let body = async |ctx| run_workflow(&ctx, pay(&|_| Some(Err(throttled(90))))).await;
    let error = Server::run(async |server| server.child(options, body).await).await.unwrap_err();
    assert_eq!(child_workflow_stop_reason(&error), Some(StopReason::Expired));
    assert_eq!(error.cause().unwrap().failure().message, "slow down");
}

#[tokio::test]
async fn a_refused_policy_fails_the_workflow_for_good() {
    let body = async |_| {
        activity_options(pay(&unreached), &RetryOptions::default())?;
        Ok(0)
    };
    let error = run(body).await.unwrap_err();
    assert_eq!(child_workflow_stop_reason(&error), Some(StopReason::InvalidOptions));
    let Some(IncomingError::Application(failure)) = error.cause() else {
        panic!("{error:?}");
    };
    assert!(failure.to_string().contains("`attempt_timeout`"), "{failure}");
}
