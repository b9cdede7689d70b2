//! Each way to retry, on the same schedule.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use backon::Retryable;
use method_retry::RetryBudget;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tokio::time::{Instant, timeout};
use tower::retry::budget::{Budget, TpsBudget};

use crate::aws;
use crate::cases::MakeClient;
use crate::simulation::{Client, FIRST_WAIT, LONGEST_WAIT, Request, TIMEOUT, client, schedule};

pub const AWS: &str = "AWS's standard strategy";
pub const BACKON: &str = "backon";

pub const CONTENDERS: &[(&str, MakeClient)] = &[
    ("No retries", |_| client(schedule(1))),
    (BACKON, backon),
    ("backon with tower's `TpsBudget`", tps_budget),
    (AWS, aws::client),
    ("backon around failsafe's breaker", breaker),
    ("**Budget**", |attempts| client(schedule(attempts).budget(RetryBudget::default()))),
    ("**Budget with breaker**", |attempts| {
        client(schedule(attempts).budget(RetryBudget::default().with_breaker()))
    }),
];

/// backon's own jitter adds to a wait, so it is given the waits as a list.
fn waits(attempts: u32, call: u64) -> impl Iterator<Item = Duration> + Send + Sync + Unpin {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(call);
    let wait = move |step| {
        LONGEST_WAIT.min(FIRST_WAIT * 2_u32.pow(step)).mul_f64(random.random_range(0.5..1.0))
    };
    (0..attempts - 1).map(wait)
}

async fn attempt(send: &Request) -> io::Result<()> {
    timeout(TIMEOUT, send()).await?
}

fn backon(attempts: u32) -> Client {
    Arc::new(move |call, send| {
        Box::pin(async move { (|| attempt(&send)).retry(waits(attempts, call)).await })
    })
}

/// Each call makes a deposit, as in Finagle.
fn tps_budget(attempts: u32) -> Client {
    let budget = Arc::new(TpsBudget::default());
    Arc::new(move |call, send| {
        let budget = budget.clone();
        budget.deposit();
        let funded = waits(attempts, call).take_while(move |_| budget.withdraw());
        Box::pin(async move { (|| attempt(&send)).retry(funded).await })
    })
}

fn breaker(attempts: u32) -> Client {
    let began = Instant::now();
    let breaker = Arc::new(in_virtual_time(began, || failsafe::Config::new().build()));
    Arc::new(move |call, send| {
        let breaker = breaker.clone();
        Box::pin(async move {
            let guarded = || async {
                if !in_virtual_time(began, || breaker.is_call_permitted()) {
                    return Err(ErrorKind::ResourceBusy.into());
                }
                let result = attempt(&send).await;
                in_virtual_time(began, || {
                    if result.is_ok() { breaker.on_success() } else { breaker.on_error() }
                });
                result
            };
            guarded.retry(waits(attempts, call)).await
        })
    })
}

/// Sets failsafe's test clock by tokio's. It starts at the real time and only goes forward, so the
/// run is placed a day ahead.
fn in_virtual_time<T>(began: Instant, work: impl FnOnce() -> T) -> T {
    failsafe::clock::freeze(|clock| {
        let now = (began + began.elapsed() + Duration::from_hours(24)).into_std();
        clock.advance(now - clock.now());
        work()
    })
}
