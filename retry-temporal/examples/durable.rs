//! A payment whose retries are kept by a Temporal server, so that they survive this process.
//!
//! ```sh
//! temporal server start-dev --headless --ip 127.0.0.1 &
//! TEMPORAL_ADDRESS=127.0.0.1:7233 cargo run -p method-retry-temporal --example durable
//! ```
//!
//! Kill it after the first attempt and run it again: it carries on from the next attempt.

use std::time::Duration;

use anyhow::Context;
use method_retry::{Failure, RetryOptions, method_retry};
use method_retry_temporal::{activity_options, run_activity};
use temporalio_client::{
    Client, ClientOptions, Connection, ConnectionOptions, Url, WorkflowGetResultOptions,
    WorkflowIdConflictPolicy, WorkflowStartOptions,
};
use temporalio_sdk::activities::{ActivityContext, ActivityError, activities};
use temporalio_sdk::runtime::RuntimeOptions;
use temporalio_sdk::workflows::{workflow, workflow_methods};
use temporalio_sdk::{Runtime, Worker, WorkerOptions, WorkflowContext, WorkflowResult};

const WORKFLOW_ID: &str = "method-retry-demo";
const TASK_QUEUE: &str = "method-retry-demo";

#[derive(Debug, thiserror::Error, Failure)]
enum PaymentError {
    #[error("the card was declined")]
    CardDeclined,
    #[error("the payment gateway is unavailable")]
    GatewayUnavailable,
}

#[method_retry]
trait Payments {
    #[method_retry(
        initial_interval_secs = 1,
        maximum_attempts = 2,
        do_not_retry = [PaymentError::CardDeclined],
    )]
    async fn charge(&self, cents: u64) -> Result<String, PaymentError>;
}

/// Stands in for a gateway that is down for the first two attempts.
struct FlakyGateway {
    attempt: u32,
}

impl Payments for FlakyGateway {
    async fn charge(&self, cents: u64) -> Result<String, PaymentError> {
        let result = match self.attempt {
            ..=2 => Err(PaymentError::GatewayUnavailable),
            _ if cents > 100_000 => Err(PaymentError::CardDeclined),
            attempt => Ok(format!("charged {cents} cents on attempt {attempt}")),
        };
        match &result {
            Ok(_) => println!("attempt {}: succeeded", self.attempt),
            Err(error) => println!("attempt {}: {error}", self.attempt),
        }
        result
    }
}

struct PaymentActivities;

#[activities]
impl PaymentActivities {
    #[activity]
    async fn charge(ctx: ActivityContext, cents: u64) -> Result<String, ActivityError> {
        let attempt = ctx.info().attempt;
        let payments = PaymentsStub::new(FlakyGateway { attempt });
        run_activity(&ctx, payments.charge(cents)).await
    }
}

#[workflow]
#[derive(Default)]
struct Checkout;

#[workflow_methods]
impl Checkout {
    #[run]
    async fn run(ctx: &mut WorkflowContext<Self>, cents: u64) -> WorkflowResult<String> {
        // The annotation's two attempts would not be enough. Its interval and its list still hold.
        let overrides = RetryOptions::builder()
            .maximum_attempts(5)
            .attempt_timeout(Duration::from_secs(10))
            .build();
        let options = activity_options(PaymentsStub::CHARGE, &overrides)?;
        let charge = ctx.execute_activity(PaymentActivities::charge, cents, options);
        Ok(charge.await?)
    }
}

async fn connect() -> anyhow::Result<Client> {
    let address = std::env::var("TEMPORAL_ADDRESS")
        .context("set TEMPORAL_ADDRESS to a Temporal server, such as 127.0.0.1:7233")?;
    let scheme = if address.contains("://") { "" } else { "http://" };
    let url = Url::parse(&format!("{scheme}{address}"))
        .context("TEMPORAL_ADDRESS must be a host and a port")?;
    let connection = Connection::connect(ConnectionOptions::new(url).build())
        .await
        .context("no Temporal server answers at TEMPORAL_ADDRESS")?;
    let options = ClientOptions::new("default").build();
    Ok(Client::new(connection, options)?)
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let client = connect().await?;
    let runtime = Runtime::from_current_tokio(RuntimeOptions::default())?;
    let options = WorkerOptions::new(TASK_QUEUE)
        .register_workflow::<Checkout>()?
        .register_activities(PaymentActivities)
        .build();
    let mut worker = Worker::new(&runtime, client.clone(), options)?;
    let stop_worker = worker.shutdown_handle();

    // A finished workflow is started afresh, and an interrupted one is joined.
    let start = WorkflowStartOptions::new(TASK_QUEUE, WORKFLOW_ID)
        .id_conflict_policy(WorkflowIdConflictPolicy::UseExisting)
        .build();
    let checkout = client.start_workflow(Checkout::run, 4200, start).await?;
    let ((), receipt) = tokio::try_join!(async { anyhow::Ok(worker.run().await?) }, async {
        let receipt = checkout.get_result(WorkflowGetResultOptions::default()).await;
        stop_worker();
        Ok(receipt)
    })?;
    println!("{WORKFLOW_ID}: {}", receipt?);
    Ok(())
}
