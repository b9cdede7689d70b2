//! Annotations and error types that the table in `agreement` cannot hold. Each makes as many
//! attempts, and stops for the same reason, in process and on Temporal.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::Context;
use method_retry::StopReason::{MaximumAttempts, NonRetryable, TimedOut};
use method_retry::{Failure, FailureClass, RetryOptions, method_retry};
use method_retry_temporal::{
    activity_options, activity_stop_reason, child_workflow_options, child_workflow_stop_reason,
    local_activity_options, run_activity, run_workflow,
};
use temporalio_sdk::activities::ActivityError;
use temporalio_sdk::{ActivityExecutionError, ApplicationFailure, WorkflowContext, WorkflowResult};

use crate::harness::{Activities, Child, Server, register};
use crate::payment::{PaymentError, native, patient, pay, secs, unreached};

#[derive(Debug, thiserror::Error, Failure)]
enum ShopError {
    #[error(transparent)]
    Native(#[from] ApplicationFailure),
    #[error(transparent)]
    Activity(#[from] ActivityExecutionError),
    #[error("declined by the shop")]
    Declined,
}

async fn hang<T>() -> T {
    std::future::pending().await
}

/// Writes a test that runs `$body` with two attempts under the annotation's `$keys`.
macro_rules! cases {
    ($($name:ident($($keys:tt)*) -> $error:ty $body:block => $attempts:literal, $reason:ident;)*) => {$(
        #[tokio::test]
        async fn $name() {
            #[method_retry(initial_interval_secs = 1, maximum_attempts = 2, attempt = attempt, $($keys)*)]
            async fn call(last: Arc<AtomicU32>) -> Result<u32, $error> {
                last.fetch_max(attempt.number(), Ordering::Relaxed);
                $body
            }
            let limit = || RetryOptions::builder().attempt_timeout(secs(10)).build();
            let counts: [Arc<AtomicU32>; 4] = Default::default();
            let [here, remote, local, child] = counts.clone();
            let unrun = || call(Arc::default());
            let (here, remote, local, child) = Server::run(async |server| {
                let overrides = limit();
                tokio::join!(
                    call(here).with_options(&overrides),
                    server.activity(move || activity_options(unrun(), &limit()), move |ctx| {
                        let call = call(remote.clone());
                        async move { run_activity(&ctx, call).await }
                    }),
                    server.local(move || local_activity_options(unrun(), &limit()), move |ctx| {
                        let call = call(local.clone());
                        async move { run_activity(&ctx, call).await }
                    }),
                    server.child(move || child_workflow_options(unrun(), &limit()), move |ctx| {
                        let call = call(child.clone());
                        async move { run_workflow(&ctx, call).await }
                    }),
                )
            })
            .await;
            let reasons = [
                Some(here.unwrap_err().reason()),
                activity_stop_reason(&remote.unwrap_err()),
                activity_stop_reason(&local.unwrap_err()),
                child_workflow_stop_reason(&child.unwrap_err()),
            ];
            let counts = counts.map(|count| count.load(Ordering::Relaxed));
            assert_eq!((counts, reasons), ([$attempts; 4], [Some($reason); 4]));
        }
    )*};
}

cases! {
    retry_only_retries_what_it_lists(retry_only = [PaymentError::Busy]) -> anyhow::Error {
        Err(PaymentError::Busy).context("paying")
    } => 2, MaximumAttempts;
    retry_only_stops_the_rest(retry_only = ["Busy"]) -> PaymentError {
        Err(PaymentError::Frozen)
    } => 1, NonRetryable;
    retry_only_sees_the_type_of_the_sdk(retry_only = ["Ledger"]) -> anyhow::Error {
        Err(native(false, None)).context("paying")
    } => 2, MaximumAttempts;
    the_flag_of_the_sdk_is_found_in_anyhow() -> anyhow::Error {
        Err(native(true, None)).context("paying")
    } => 1, NonRetryable;
    the_flag_of_the_sdk_is_found_in_a_transparent_variant() -> ShopError {
        Err(native(true, None).into())
    } => 1, NonRetryable;
    a_variant_does_not_match_its_namesake(do_not_retry = [PaymentError::Declined]) -> anyhow::Error {
        Err(ShopError::Declined.into())
    } => 2, MaximumAttempts;
    a_retry_error_means_what_its_last_error_means() -> anyhow::Error {
        Ok(pay(&|_| Some(Err(PaymentError::Corrupt))).detailed().await?)
    } => 1, NonRetryable;
    an_untyped_error_is_retried_where_a_cut_is_not(do_not_retry = ["TimedOut"]) -> anyhow::Error {
        anyhow::bail!("no type")
    } => 2, MaximumAttempts;
    retry_only_stops_a_cut(retry_only = ["Busy"]) -> PaymentError { hang().await } => 1, NonRetryable;
    retry_only_can_list_a_cut(retry_only = ["TimedOut"]) -> PaymentError { hang().await } => 2, TimedOut;
    a_pattern_stops_a_cut(do_not_retry = [io::ErrorKind::TimedOut]) -> io::Error {
        hang().await
    } => 1, NonRetryable;
    retry_if_stops_a_cut(retry_if = |error| !matches!(error, PaymentError::Cut(_))) -> PaymentError {
        hang().await
    } => 1, NonRetryable;
    retry_if_stops_a_cut_that_it_cannot_see(retry_if = |_| true) -> ShopError {
        hang().await
    } => 1, NonRetryable;
    classify_stops_a_cut(classify = |_, _| Some(FailureClass::NonRetryable)) -> PaymentError {
        hang().await
    } => 1, NonRetryable;
}

#[tokio::test]
async fn a_veto_survives_the_question_mark_into_an_activity_error() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn fail() -> Result<u32, ActivityError> {
        Err(PaymentError::Corrupt.into())
    }
    let options = || activity_options(fail(), &patient().build());
    let body = async |ctx| run_activity(&ctx, fail()).await;
    let error = Server::run(async |server| server.activity(options, body).await).await;
    assert_eq!(activity_stop_reason(&error.unwrap_err()), Some(NonRetryable));
}

#[tokio::test]
async fn the_final_error_of_an_activity_is_retryable_to_its_workflow() {
    type Ctx = WorkflowContext<Child>;

    async fn charge(ctx: &Ctx, id: &str) -> Result<u32, ActivityExecutionError> {
        let options = activity_options(pay(&unreached), &patient().build()).unwrap();
        ctx.execute_activity(Activities::run, id.to_owned(), options).await
    }
    #[method_retry(initial_interval_secs = 1)]
    async fn bare(ctx: &Ctx, id: &str) -> Result<u32, ActivityExecutionError> {
        charge(ctx, id).await
    }
    #[method_retry(initial_interval_secs = 1)]
    async fn terminated(ctx: &Ctx, id: &str) -> WorkflowResult<u32> {
        Ok(charge(ctx, id).await?)
    }
    #[method_retry(initial_interval_secs = 1)]
    async fn erased(ctx: &Ctx, id: &str) -> anyhow::Result<u32> {
        charge(ctx, id).await.context("charging")
    }
    #[method_retry(initial_interval_secs = 1)]
    async fn derived(ctx: &Ctx, id: &str) -> Result<u32, ShopError> {
        Ok(charge(ctx, id).await?)
    }

    let corrupt = |_| Some(Err(PaymentError::Corrupt));
    let id = register(move |ctx| async move { run_activity(&ctx, pay(&corrupt)).await });
    let overrides = || patient().maximum_attempts(5).also_do_not_retry(["Corrupt"]).build();
    let options = move || child_workflow_options(pay(&unreached), &overrides());
    let body = move |ctx: Ctx| {
        let id = id.clone();
        async move {
            match ctx.info().attempt() {
                1 => run_workflow(&ctx, bare(&ctx, &id)).await,
                2 => run_workflow(&ctx, terminated(&ctx, &id)).await,
                3 => run_workflow(&ctx, erased(&ctx, &id)).await,
                4 => run_workflow(&ctx, derived(&ctx, &id)).await,
                number => Ok(number),
            }
        }
    };
    assert_eq!(Server::run(async |server| server.child(options, body).await).await.unwrap(), 5);
}

#[tokio::test]
async fn so_is_that_of_a_child() {
    #[method_retry(initial_interval_secs = 1)]
    async fn fail() -> Result<u32, PaymentError> {
        Err(PaymentError::Corrupt)
    }
    let options = || child_workflow_options(fail(), &RetryOptions::default());
    let body = async |ctx| run_workflow(&ctx, fail()).await;
    let error = Server::run(async |server| server.child(options, body).await).await.unwrap_err();
    assert_eq!(child_workflow_stop_reason(&error), Some(NonRetryable));
    assert_eq!(FailureClass::of(&anyhow::Error::new(error)), FailureClass::Retryable);
}
