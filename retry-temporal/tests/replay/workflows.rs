//! The workflows whose histories are stored. A change to their commands breaks the replay.

use std::sync::Mutex;
use std::time::Duration;

use method_retry::{ApplicationFailure, RetryOptions, method_retry};
use method_retry_temporal::{
    activity_options, child_workflow_options, child_workflow_stop_reason, run_activity,
    run_workflow,
};
use temporalio_sdk::activities::{ActivityContext, ActivityError, activities};
use temporalio_sdk::workflows::{workflow, workflow_methods};
use temporalio_sdk::{WorkflowContext, WorkflowResult};

/// What each parent returned, which the SDK's replayer does not tell.
pub static OUTCOMES: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn returning(outcome: String) -> String {
    OUTCOMES.lock().unwrap().push(outcome.clone());
    outcome
}

/// Fails twice with a hint of this many seconds.
#[method_retry(initial_interval_secs = 1, maximum_attempts = 5, attempt = attempt)]
async fn book(hint: u64) -> Result<String, ApplicationFailure> {
    match attempt.number() {
        ..=2 => Err(ApplicationFailure::new("Throttled", "slow down")
            .with_retry_after(Duration::from_secs(hint))),
        number => Ok(format!("booked on attempt {number}")),
    }
}

pub struct Desk;

#[activities]
impl Desk {
    #[activity(name = "book")]
    async fn book(ctx: ActivityContext, hint: u64) -> Result<String, ActivityError> {
        run_activity(&ctx, book(hint)).await
    }
}

#[workflow]
#[derive(Default)]
pub struct WithActivity;

#[workflow_methods]
impl WithActivity {
    #[run(name = "WithActivity")]
    pub async fn run(ctx: &mut WorkflowContext<Self>) -> WorkflowResult<String> {
        let overrides = RetryOptions::builder().attempt_timeout(Duration::from_mins(1));
        let options = activity_options(book(0), &overrides.build())?;
        Ok(returning(ctx.execute_activity(Desk::book, 2_u64, options).await?))
    }
}

/// In seconds: the hint, `maximum_interval`, `attempt_timeout` and `total_timeout`.
pub type Times = [u64; 4];

#[workflow]
#[derive(Default)]
pub struct WithChild;

#[workflow_methods]
impl WithChild {
    #[run(name = "WithChild")]
    pub async fn run(ctx: &mut WorkflowContext<Self>, times: Times) -> WorkflowResult<String> {
        let [_, cap, attempt, total] = times.map(Duration::from_secs);
        let overrides = RetryOptions::builder().maximum_interval(cap);
        let overrides = overrides.attempt_timeout(attempt).total_timeout(total);
        let mut options = child_workflow_options(book(0), &overrides.build())?;
        options.workflow_id = Some(format!("{}-child", ctx.workflow_id()));
        let child = ctx.start_child_workflow(Booking::run, times[0], options).await?;
        let reason = |error| format!("{:?}", child_workflow_stop_reason(&error));
        Ok(returning(child.result().await.unwrap_or_else(reason)))
    }
}

#[workflow]
#[derive(Default)]
pub struct Booking;

#[workflow_methods]
impl Booking {
    #[run(name = "Booking")]
    pub async fn run(ctx: &mut WorkflowContext<Self>, hint: u64) -> WorkflowResult<String> {
        run_workflow(ctx, book(hint)).await
    }
}
