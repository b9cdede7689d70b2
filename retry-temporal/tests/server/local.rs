//! What is particular to a local activity as the retried call.

use std::time::Duration;

use futures::FutureExt;
use method_retry::{
    Attempt, Cancelled, RetryOptions, RetryOptionsBuilder, StopReason, method_retry,
};
use method_retry_temporal::{
    activity_stop_reason, execute_local_activity, local_activity_options, run_activity,
};
use temporalio_client::{UntypedWorkflow, WorkflowCancelOptions};
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::workflows::join_all;
use temporalio_sdk::{ActivityCancellationType, ActivityExecutionError};
use tokio::sync::mpsc::unbounded_channel;

use crate::harness::{Activities, Server, register};
use crate::payment::{PaymentError, Reply, patient, pay, secs, throttled, unreached};

async fn run<F: Future<Output = Result<u32, ActivityError>> + Send + 'static>(
    overrides: RetryOptionsBuilder,
    body: impl Fn(ActivityContext) -> F + Send + Sync + 'static,
) -> Result<u32, ActivityExecutionError> {
    let overrides = overrides.build();
    let options = move || local_activity_options(pay(&unreached), &overrides);
    Server::run(async |server| server.local(options, body).await).await
}

async fn cancel_workflow(ctx: &ActivityContext) {
    let workflow = ctx.workflow_handle::<UntypedWorkflow>().unwrap();
    workflow.cancel(WorkflowCancelOptions::default()).await.unwrap();
}

fn second_time_lucky(attempt: Attempt) -> Reply {
    Some(attempt.number()).map(|n| if n == 1 { Err(PaymentError::Busy) } else { Ok(n) })
}

#[tokio::test]
async fn a_retry_knows_what_is_left_of_the_total_timeout_and_is_dropped_at_it() {
    let (sender, mut receiver) = unbounded_channel();
    let body = move |ctx| {
        let sender = sender.clone();
        async move {
            let gateway = |attempt: Attempt| {
                sender.send(attempt.timeout()).unwrap();
                (attempt.number() == 1).then(|| Err(throttled(3)))
            };
            let result = run_activity(&ctx, pay(&gateway)).await;
            sender.send(None).unwrap();
            result
        }
    };
    let error = run(RetryOptions::builder().total_timeout(secs(15)), body).await.unwrap_err();
    assert!(error.as_timeout().is_some(), "{error:?}");
    for most in [15, 12] {
        let timeout = receiver.recv().await.unwrap().unwrap();
        assert!(timeout <= secs(most), "{timeout:?}");
        assert_eq!(receiver.recv().await, Some(None), "the attempt ended");
    }
}

#[tokio::test]
async fn an_attempt_outlives_the_timeout_of_the_one_before() {
    #[method_retry(initial_interval_secs = 1, attempt = attempt)]
    async fn slow_retry() -> Result<u32, PaymentError> {
        if attempt.number() == 1 {
            return Err(throttled(7));
        }
        tokio::time::sleep(secs(4)).await;
        Ok(attempt.number())
    }
    let body = async |ctx| run_activity(&ctx, slow_retry()).await;
    assert_eq!(run(patient().attempt_timeout(secs(10)), body).await.unwrap(), 2);
}

#[tokio::test]
async fn a_slow_local_activity_uses_none_of_the_time_of_the_next() {
    let slow = register(async |_| tokio::time::sleep(secs(12)).map(|()| Ok(0)).await);
    let hinted = register(async |ctx| {
        let gateway = |attempt: Attempt| match attempt.number() {
            1 => Some(Err(throttled(4))),
            number => Some(Ok(number)),
        };
        run_activity(&ctx, pay(&gateway)).await
    });
    let overrides = RetryOptions::builder().total_timeout(secs(15)).build();
    let body = move |ctx| {
        let (ids, overrides) = ([slow.clone(), hinted.clone()], overrides.clone());
        async move {
            let mut results = Vec::new();
            for id in ids {
                let options = local_activity_options(pay(&unreached), &overrides)?;
                results.push(execute_local_activity(&ctx, Activities::run, id, options).await?);
            }
            Ok(results)
        }
    };
    assert_eq!(Server::run(async |server| server.workflow(body).await).await, [0, 2]);
}

#[tokio::test]
async fn an_attempt_timeout_alone_sets_no_other_limit() {
    let body = async |ctx| {
        let left =
            |attempt: Attempt| attempt.timeout().map(|it| Ok(it.as_secs().try_into().unwrap()));
        run_activity(&ctx, pay(&left)).await
    };
    let left = run(patient(), body).await.unwrap();
    assert!((500..=600).contains(&left), "{left}");
}

#[tokio::test]
async fn a_hint_past_the_total_timeout_ends_with_the_failure_that_gave_it() {
    let body = async |ctx| run_activity(&ctx, pay(&|_| Some(Err(throttled(90))))).await;
    let error = run(patient().total_timeout(secs(60)), body).await.unwrap_err();
    assert_eq!(activity_stop_reason(&error), Some(StopReason::Expired));
    assert_eq!(error.cause().unwrap().failure().message, "slow down");
}

#[tokio::test]
async fn a_requested_cancellation_stays_a_cancellation() {
    #[method_retry(initial_interval_secs = 1)]
    async fn until_cancelled(ctx: &ActivityContext) -> anyhow::Result<u32> {
        cancel_workflow(ctx).await;
        ctx.cancelled().await;
        Err(Cancelled.into())
    }
    let options = || {
        let mut options = local_activity_options(pay(&unreached), &patient().build())?;
        options.cancel_type = ActivityCancellationType::WaitCancellationCompleted;
        Ok(options)
    };
    let body = async |ctx| run_activity(&ctx, until_cancelled(&ctx)).await;
    let error = Server::run(async |server| server.local(options, body).await).await.unwrap_err();
    assert!(matches!(error, ActivityExecutionError::Cancelled(_)), "{error:?}");
}

#[tokio::test]
async fn a_cancellation_ends_a_wait() {
    let body = async |ctx| {
        cancel_workflow(&ctx).await;
        run_activity(&ctx, pay(&second_time_lucky)).await
    };
    let error = run(patient().initial_interval(secs(600)), body).await.unwrap_err();
    assert_eq!(activity_stop_reason(&error), Some(StopReason::Cancelled));
}

/// From 31 futures up, `join_all` polls only those that were woken.
#[tokio::test]
async fn many_are_retried_side_by_side() {
    let id = register(async |ctx| run_activity(&ctx, pay(&second_time_lucky)).await);
    let overrides = patient().initial_interval(Duration::from_millis(10)).build();
    let body = move |ctx| {
        let (id, options) =
            (id.clone(), local_activity_options(pay(&unreached), &overrides).unwrap());
        async move {
            let start = |_| execute_local_activity(&ctx, Activities::run, &id, options.clone());
            Ok(join_all((0..40).map(start)).await)
        }
    };
    let results = Server::run(async |server| server.workflow(body).await).await;
    assert_eq!(results.into_iter().map(Result::unwrap).collect::<Vec<_>>(), [2; 40]);
}
