//! What the workflow learns of an activity's failure, local or not.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::Context;
use method_retry::{
    ApplicationFailure, Attempt, Cancelled, RetryOptions, StopReason, method_retry,
};
use method_retry_temporal::{
    PolicyError, activity_error, activity_options, activity_stop_reason, local_activity_options,
    run_activity,
};
use temporalio_client::{UntypedWorkflow, WorkflowCancelOptions};
use temporalio_common::error::IncomingError;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::{
    ActivityCancellationType, ActivityExecutionError, ActivityOptions,
    ApplicationFailure as SdkFailure,
};

use crate::harness::Server;
use crate::payment::{PaymentError, patient, pay, secs, throttled, unreached};

fn options() -> Result<ActivityOptions, PolicyError> {
    activity_options(pay(&unreached), &patient().build())
}

/// The error of an activity that has two attempts, and how many it used. A local activity
/// must end the same way.
async fn failure_of<F: Future<Output = Result<u32, ActivityError>> + Send + 'static>(
    body: impl Fn(ActivityContext) -> F + Send + Sync + 'static,
) -> (ActivityExecutionError, u32) {
    let attempts = Arc::new(AtomicU32::new(0));
    let counter = Arc::clone(&attempts);
    let body = Arc::new(body);
    let counting_body = move |ctx| {
        counter.fetch_add(1, Ordering::Relaxed);
        body(ctx)
    };
    let used = || attempts.swap(0, Ordering::Relaxed);
    let local_options = || local_activity_options(pay(&unreached), &patient().build());
    let (remote, local) = Server::run(async |server| {
        let remote = (server.activity(options, counting_body.clone()).await.unwrap_err(), used());
        (remote, (server.local(local_options, counting_body).await.unwrap_err(), used()))
    })
    .await;
    let [remote_end, local_end] = [&remote, &local].map(|(error, attempts)| {
        (error.cause().map(IncomingError::failure), activity_stop_reason(error), attempts)
    });
    assert_eq!(local_end, remote_end);
    remote
}

fn application(error: &ActivityExecutionError) -> &SdkFailure {
    match error.cause() {
        Some(IncomingError::Application(failure)) => failure,
        other => panic!("not an application failure: {other:?}"),
    }
}

fn messages(error: &ActivityExecutionError) -> Vec<&str> {
    let chain = std::iter::successors(error.cause(), |cause| cause.cause());
    chain.map(|cause| &*cause.failure().message).collect()
}

fn over_quota() -> ApplicationFailure {
    ApplicationFailure::new("Quota", "none left")
        .with_details("resets at noon")
        .with_retry_after(secs(2))
        .with_cause(ApplicationFailure::new("Http", "429").with_cause("too many requests"))
}

fn assert_over_quota((error, attempts): &(ActivityExecutionError, u32)) {
    let failure = application(error);
    assert_eq!((failure.type_name(), *attempts), (Some("Quota"), 2));
    assert!(!failure.is_non_retryable());
    assert_eq!(failure.next_retry_delay(), Some(secs(2)));
    assert_eq!(failure.details::<String>().unwrap().unwrap(), "resets at noon");
    assert_eq!(messages(error), ["Quota: none left", "Http: 429", "too many requests"]);
}

#[tokio::test]
async fn a_failure_keeps_its_type_details_hint_and_causes() {
    #[method_retry(initial_interval_secs = 1)]
    async fn fail() -> Result<u32, ApplicationFailure> {
        Err(over_quota())
    }
    assert_over_quota(&failure_of(async |ctx| run_activity(&ctx, fail()).await).await);
}

#[tokio::test]
async fn so_it_does_without_an_annotation() {
    assert_over_quota(&failure_of(async |ctx| Err(activity_error(&ctx, &over_quota()))).await);
}

#[tokio::test]
async fn a_variant_is_left_to_the_server_and_a_guard_sets_the_flag() {
    for (error, name, flag) in
        [(PaymentError::Declined, "Declined", false), (PaymentError::Status(404), "Status", true)]
    {
        let (error, attempts) = failure_of(move |ctx| {
            let reply = Some(Err(error.clone()));
            async move { run_activity(&ctx, pay(&|_| reply.clone())).await }
        })
        .await;
        let failure = application(&error);
        assert_eq!((failure.type_name(), failure.is_non_retryable()), (Some(name), flag));
        assert_eq!(attempts, 1);
    }
}

#[tokio::test]
async fn an_override_can_lift_a_variant_from_the_list() {
    #[method_retry(initial_interval_secs = 1, do_not_retry = [PaymentError::Declined], attempt = attempt)]
    async fn second_time_lucky() -> Result<u32, PaymentError> {
        match attempt.number() {
            1 => Err(PaymentError::Declined),
            number => Ok(number),
        }
    }
    let options = || activity_options(second_time_lucky(), &patient().clear_do_not_retry().build());
    let body = async |ctx| run_activity(&ctx, second_time_lucky()).await;
    let result = Server::run(async |server| server.activity(options, body).await).await;
    assert_eq!(result.unwrap(), 2);
}

#[tokio::test]
async fn failures_and_patterns_are_found_inside_anyhow() {
    #[method_retry(initial_interval_secs = 1, do_not_retry = [io::ErrorKind::NotFound])]
    async fn read() -> anyhow::Result<u32> {
        Err(io::Error::new(io::ErrorKind::NotFound, "no ledger")).context("reading")
    }
    let (error, attempts) = failure_of(async |ctx| run_activity(&ctx, read()).await).await;
    assert_eq!((application(&error).type_name(), attempts), (Some("NotFound"), 1));
    assert_eq!(messages(&error), ["reading", "no ledger"]);
}

struct Mystery;

#[tokio::test]
async fn an_error_with_no_traits_is_retried_and_named_by_its_rust_type() {
    #[method_retry(initial_interval_secs = 1)]
    async fn fail() -> Result<u32, Mystery> {
        Err(Mystery)
    }
    let (error, attempts) = failure_of(async |ctx| run_activity(&ctx, fail()).await).await;
    assert_eq!(attempts, 2);
    assert!(application(&error).type_name().unwrap().ends_with("::Mystery"), "{error:?}");
    assert!(messages(&error)[0].ends_with("Mystery"), "{error:?}");
}

#[tokio::test]
async fn the_errors_of_the_sdk_keep_their_meaning() {
    #[method_retry(initial_interval_secs = 1, retry_if = |_| retry)]
    async fn fail(flag: bool, retry: bool) -> Result<u32, ActivityError> {
        let failure = SdkFailure::builder("native").type_name("Native".to_owned());
        Err(failure.non_retryable(flag).build().into())
    }
    for (flag, retry, expected) in [(false, true, 2), (true, true, 1), (false, false, 1)] {
        let body = move |ctx| async move { run_activity(&ctx, fail(flag, retry)).await };
        let (error, attempts) = failure_of(body).await;
        assert_eq!((application(&error).type_name(), attempts), (Some("Native"), expected));
        assert_eq!(messages(&error)[0], "native");
    }
}

#[tokio::test]
async fn a_stopped_failure_of_the_sdk_keeps_its_details() {
    #[method_retry(initial_interval_secs = 1, retry_if = |_| false)]
    async fn fail() -> Result<u32, SdkFailure> {
        Err(SdkFailure::builder("native").details(vec![4_u32, 2]).build())
    }
    let (error, attempts) = failure_of(async |ctx| run_activity(&ctx, fail()).await).await;
    assert_eq!((application(&error).details().unwrap(), attempts), (Some(vec![4_u32, 2]), 1));
}

#[tokio::test]
async fn a_panic_is_not_retried() {
    let body =
        async |ctx| run_activity(&ctx, pay(&|it: Attempt| panic!("in {}", it.number()))).await;
    let (error, attempts) = failure_of(body).await;
    assert_eq!((application(&error).type_name(), attempts), (Some("Panic"), 1));
    assert_eq!(messages(&error), ["Panic: in 1"]);
}

#[tokio::test]
async fn a_requested_cancellation_stays_a_cancellation() {
    #[method_retry(initial_interval_secs = 1)]
    async fn until_cancelled(ctx: &ActivityContext) -> anyhow::Result<u32> {
        let workflow = ctx.workflow_handle::<UntypedWorkflow>().unwrap();
        workflow.cancel(WorkflowCancelOptions::default()).await?;
        // The request arrives in the answer to a heartbeat, and the worker throttles those.
        while !ctx.is_cancelled() {
            ctx.record_heartbeat(()).await?;
            tokio::time::sleep(secs(1) / 10).await;
        }
        Err(Cancelled.into())
    }
    let options = || {
        let mut options = options()?;
        options.heartbeat_timeout = Some(secs(10));
        options.cancellation_type = ActivityCancellationType::WaitCancellationCompleted;
        Ok(options)
    };
    let body = async |ctx| run_activity(&ctx, until_cancelled(&ctx)).await;
    let result = Server::run(async |server| server.activity(options, body).await).await;
    let error = result.unwrap_err();
    assert!(matches!(error, ActivityExecutionError::Cancelled(_)), "{error:?}");
    assert_eq!(activity_stop_reason(&error), Some(StopReason::Cancelled));
}

#[tokio::test]
async fn an_unrequested_cancellation_is_a_final_failure_caused_by_one() {
    let body = async |ctx| run_activity(&ctx, pay(&|_| Some(Err(PaymentError::CalledOff)))).await;
    let (error, attempts) = failure_of(body).await;
    assert_eq!((application(&error).type_name(), attempts), (Some("CalledOff"), 1));
    assert!(application(&error).as_cancelled().is_some());
}

#[tokio::test]
async fn too_long_a_hint_is_reported_with_the_failure() {
    let body = async |ctx| run_activity(&ctx, pay(&|_| Some(Err(throttled(500))))).await;
    let (error, attempts) = failure_of(body).await;
    assert_eq!((application(&error).next_retry_delay(), attempts), (Some(secs(500)), 1));
}

#[tokio::test]
async fn the_body_knows_its_timeout_and_is_dropped_at_it() {
    let (sender, mut receiver) = tokio::sync::mpsc::unbounded_channel();
    let overrides = RetryOptions::builder().maximum_attempts(1).attempt_timeout(secs(5)).build();
    let options = move || activity_options(pay(&unreached), &overrides);
    let body = move |ctx| {
        let sender = sender.clone();
        async move {
            let gateway = |attempt: Attempt| {
                sender.send(Ok(attempt.timeout())).unwrap();
                None
            };
            let result = run_activity(&ctx, pay(&gateway)).await;
            sender.send(Err("dropped")).unwrap();
            result
        }
    };
    Server::run(async |server| {
        let error = server.activity(options, body).await.unwrap_err();
        assert!(error.as_timeout().is_some(), "{error:?}");
        let timeout = receiver.recv().await.unwrap().unwrap();
        assert!(timeout.is_some_and(|left| left <= secs(5)), "{timeout:?}");
        assert_eq!(receiver.recv().await, Some(Err("dropped")));
    })
    .await;
}

#[tokio::test]
async fn the_worker_refuses_a_policy_that_it_would_ignore() {
    #[method_retry(initial_interval_secs = 1, options = options)]
    async fn configured(options: Option<RetryOptions>) -> anyhow::Result<u32> {
        Ok(7)
    }
    #[method_retry(initial_interval_secs = 1, retry_while = |value| *value == 0)]
    async fn poll() -> anyhow::Result<u32> {
        Ok(0)
    }
    let nine = || Some(RetryOptions::builder().maximum_attempts(9).build());
    let with_options = move |ctx| async move { run_activity(&ctx, configured(nine())).await };
    for (field, (error, attempts)) in [
        ("maximum_attempts", failure_of(with_options).await),
        ("retry_while", failure_of(async |ctx| run_activity(&ctx, poll()).await).await),
    ] {
        assert_eq!(activity_stop_reason(&error), Some(StopReason::InvalidOptions));
        assert!(messages(&error)[0].contains(field), "{error:?}");
        assert_eq!(attempts, 1);
    }
    let without = async |ctx| run_activity(&ctx, configured(None)).await;
    let result = Server::run(async |server| server.activity(options, without).await).await;
    assert_eq!(result.unwrap(), 7);
}
