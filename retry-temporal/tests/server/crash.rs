//! A worker process is killed between two attempts, and another takes over.

use std::process::Stdio;

use method_retry::{Attempt, StopReason};
use method_retry_temporal::{activity_options, activity_stop_reason, run_activity};
use temporalio_client::{WorkflowDescribeOptions, WorkflowGetResultOptions, WorkflowStartOptions};
use temporalio_common::protos::temporal::api::enums::v1::PendingActivityState;
use temporalio_sdk::activities::{ActivityContext, ActivityError, activities};
use temporalio_sdk::workflows::{workflow, workflow_methods};
use temporalio_sdk::{WorkerOptions, WorkflowContext, WorkflowResult};
use tokio::process::{Child, Command};

use crate::harness::{PATIENCE, connect, unique_name, with_worker};
use crate::payment::{PaymentError, patient, pay, secs, unreached};

/// Makes the test's own binary a worker for this task queue.
const QUEUE: &str = "METHOD_RETRY_TEST_WORKER_QUEUE";

struct Failing;

#[activities]
impl Failing {
    #[activity]
    async fn pay(ctx: ActivityContext) -> Result<u32, ActivityError> {
        let gateway = |attempt: Attempt| {
            eprintln!("attempt {}", attempt.number());
            Some(Err(PaymentError::Busy))
        };
        run_activity(&ctx, pay(&gateway)).await
    }
}

#[workflow]
#[derive(Default)]
struct Checkout;

#[workflow_methods]
impl Checkout {
    #[run]
    async fn run(ctx: &mut WorkflowContext<Self>) -> WorkflowResult<String> {
        let overrides = patient().maximum_attempts(4).initial_interval(secs(3));
        let overrides = overrides.backoff_coefficient(1.0).build();
        let options = activity_options(pay(&unreached), &overrides)?;
        let error = ctx.execute_activity(Failing::pay, (), options).await;
        Ok(activity_stop_reason(&error.unwrap_err()).unwrap().to_string())
    }
}

async fn work(queue: String) {
    // With a cache, the server would first offer the workflow's next task to the dead worker.
    let options = WorkerOptions::new(queue).max_cached_workflows(0);
    let options = options.register_activities(Failing);
    let options = options.register_workflow::<Checkout>().unwrap().build();
    with_worker(connect().await, options, std::future::pending::<()>()).await;
}

fn start_worker(queue: &str) -> Child {
    Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "--nocapture"])
        .arg("crash::a_killed_worker_is_replaced_and_the_count_carries_on")
        .env(QUEUE, queue)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap()
}

/// Kills the worker with no chance to clean up, and gives the attempts that it made.
async fn kill(mut worker: Child) -> Vec<u32> {
    worker.start_kill().unwrap();
    let log = String::from_utf8(worker.wait_with_output().await.unwrap().stderr).unwrap();
    let numbers = log.lines().filter_map(|line| line.strip_prefix("attempt "));
    numbers.map(|number| number.parse().unwrap()).collect()
}

#[tokio::test]
async fn a_killed_worker_is_replaced_and_the_count_carries_on() {
    if let Ok(queue) = std::env::var(QUEUE) {
        return work(queue).await;
    }
    let (client, queue) = (connect().await, unique_name());
    let start = WorkflowStartOptions::new(&queue, &queue).execution_timeout(PATIENCE);
    let checkout = client.start_workflow(Checkout::run, (), start.build());
    let checkout = checkout.await.unwrap();

    let first = start_worker(&queue);
    loop {
        let description = checkout.describe(WorkflowDescribeOptions::default()).await;
        let description = description.unwrap();
        assert_eq!(description.close_time(), None, "the workflow ended first");
        let mut pending = description.raw().pending_activities.iter();
        if pending.any(|it| it.attempt >= 3 && it.state() == PendingActivityState::Scheduled) {
            break;
        }
        tokio::time::sleep(secs(1) / 10).await;
    }
    let before = kill(first).await;

    let second = start_worker(&queue);
    let reason = checkout.get_result(WorkflowGetResultOptions::default()).await;
    let after = kill(second).await;

    assert_eq!(reason.unwrap(), StopReason::MaximumAttempts.to_string());
    assert!(before.len() >= 2 && !after.is_empty(), "{before:?}, {after:?}");
    assert_eq!([before, after].concat(), [1, 2, 3, 4]);
}
