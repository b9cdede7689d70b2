//! Makes calls that succeed at once: `calls <contender> <calls> <threads> [<config>]`.

use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, io, thread};

use backon::{ExponentialBuilder, Retryable};
use method_retry::method_retry;

async fn work(id: u64) -> io::Result<u64> {
    black_box(Ok(id))
}

#[method_retry(initial_interval_ms = 10, maximum_attempts = 5)]
async fn attribute(id: u64) -> io::Result<u64> {
    work(id).await
}

/// Never measured. A program with only one annotation would have more of the library inlined.
#[method_retry(initial_interval_ms = 20, maximum_attempts = 3)]
async fn other(id: u64) -> io::Result<u64> {
    work(id + 1).await
}

fn schedule() -> ExponentialBuilder {
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(10)).with_max_times(4)
}

async fn backon(id: u64) -> io::Result<u64> {
    (|| work(id)).retry(schedule()).await
}

async fn backon_timeout(id: u64) -> io::Result<u64> {
    let attempt = || async { tokio::time::timeout(Duration::from_secs(5), work(id)).await? };
    attempt.retry(schedule()).await
}

#[inline(never)]
fn repeat(calls: u64, call: impl AsyncFn(u64) -> io::Result<u64>) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    runtime.block_on(async {
        for id in 0..calls {
            black_box(call(id).await.unwrap());
        }
    });
}

fn main() {
    let arguments: Vec<_> = env::args().collect();
    let (calls, threads): (u32, u32) =
        (arguments[2].parse().unwrap(), arguments[3].parse().unwrap());
    #[cfg(feature = "config")]
    if let Some(file) = arguments.get(4) {
        method_retry::RetryConfig::from_yaml(file).unwrap().install().unwrap();
    }
    let run = || match &*arguments[1] {
        "none" => repeat(calls.into(), work),
        "attribute" => repeat(calls.into(), attribute),
        "other" => repeat(calls.into(), other),
        "backon" => repeat(calls.into(), backon),
        "backon-timeout" => repeat(calls.into(), backon_timeout),
        other => panic!("unknown contender `{other}`"),
    };
    let began = Instant::now();
    thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(run))));
    println!("{:.1}", began.elapsed().as_secs_f64() * 1e9 / f64::from(calls));
}
