//! A stored failure has no credentials in its URLs.

use std::iter::successors;

use anyhow::{Context, anyhow};
use method_retry::method_retry;
use method_retry_temporal::{
    activity_error, activity_options, child_workflow_options, run_activity, run_workflow,
};
use temporalio_common::protos::temporal::api::failure::v1::Failure;
use temporalio_sdk::activities::ActivityError;
use temporalio_sdk::{ApplicationFailure, WorkflowContext, WorkflowResult};

use crate::harness::{Activities, Child, Server, register};
use crate::payment::{patient, pay};

fn leak() -> anyhow::Error {
    anyhow!("no answer from https://ann:s3cret@shop.test/pay?key=s3cret")
        .context("see https://shop.test/help?token=s3cret")
}

#[track_caller]
fn assert_clean(failure: Option<&Failure>) {
    let chain = successors(failure, |failure| failure.cause.as_deref());
    let messages: Vec<_> = chain.map(|failure| &*failure.message).collect();
    assert!(messages.iter().any(|it| it.ends_with("https://shop.test/pay")), "{messages:?}");
    assert!(!format!("{failure:?}").contains("s3cret"), "{failure:?}");
}

#[method_retry(initial_interval_secs = 1)]
async fn erased() -> anyhow::Result<u32> {
    Err(leak()).context("paying")
}

#[tokio::test]
async fn in_an_activity() {
    #[method_retry(initial_interval_secs = 1)]
    async fn native() -> Result<u32, ActivityError> {
        Err(leak().into())
    }
    let options = || activity_options(erased(), &patient().maximum_attempts(1).build());
    let panics = async |ctx| run_activity(&ctx, pay(&|_| panic!("{:#}", leak()))).await;
    let results = Server::run(async |server| {
        [
            server.activity(options, async |ctx| run_activity(&ctx, erased()).await).await,
            server.activity(options, async |ctx| run_activity(&ctx, native()).await).await,
            server.activity(options, async |ctx| Err(activity_error(&ctx, &leak()))).await,
            server.activity(options, panics).await,
        ]
    });
    for result in results.await {
        assert_clean(result.unwrap_err().failure());
    }
}

#[tokio::test]
async fn in_a_workflow() {
    #[method_retry(initial_interval_secs = 1)]
    async fn native() -> WorkflowResult<u32> {
        Err(ApplicationFailure::new(leak()).into())
    }
    #[method_retry(initial_interval_secs = 1, retry_if = |_| retry)]
    async fn pass_on(ctx: &WorkflowContext<Child>, id: String, retry: bool) -> WorkflowResult<u32> {
        let options = activity_options(erased(), &patient().maximum_attempts(1).build())?;
        Ok(ctx.execute_activity(Activities::run, id, options).await?)
    }
    let foreign = register(async |_| Err(leak().into()));
    let passing_on = |retry| {
        let id = foreign.clone();
        move |ctx: WorkflowContext<Child>| {
            let id = id.clone();
            async move { run_workflow(&ctx, pass_on(&ctx, id, retry)).await }
        }
    };
    let options = || child_workflow_options(erased(), &patient().maximum_attempts(1).build());
    let results = Server::run(async |server| {
        [
            server.child(options, async |ctx| run_workflow(&ctx, erased()).await).await,
            server.child(options, async |ctx| run_workflow(&ctx, native()).await).await,
            server.child(options, passing_on(true)).await,
            server.child(options, passing_on(false)).await,
        ]
    });
    for result in results.await {
        assert_clean(result.unwrap_err().failure());
    }
}
