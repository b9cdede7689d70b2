//! The waits between attempts.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use method_retry::{RetryOptions, StopReason, method_retry};

use crate::support::{Flaky, every, ms, secs};
use crate::{call, run, stop};

#[tokio::test(start_paused = true)]
async fn waits_are_exact_and_stay_at_the_cap() {
    let flaky = Flaky::new(3);
    run(&flaky, every(200)).await.unwrap();
    assert_eq!(flaky.waits(), [200, 400, 800]);

    let flaky = Flaky::always();
    let options = every(1000).maximum_interval(secs(30)).maximum_attempts(100);
    assert_eq!(stop(&flaky, options).await, (StopReason::MaximumAttempts, 100));
    assert_eq!(flaky.waits()[5..], [30_000; 94]);

    let flaky = Flaky::new(9);
    assert_eq!(call(&flaky).await, Ok(10));
    assert_eq!(flaky.waits()[6..], [64_000, 100_000, 100_000]);
    assert_eq!(run(&Flaky::new(200), every(1).maximum_attempts(u32::MAX)).await.unwrap(), 201);
}

#[test]
fn arithmetic_is_exact_to_the_nanosecond() {
    let schedule = |initial, factor| -> Vec<_> {
        let options = RetryOptions::builder().initial_interval(initial).backoff_coefficient(factor);
        let policy = options.maximum_interval(Duration::MAX).validate_build_with_defaults();
        policy.unwrap().schedule().take(3).map(|wait| wait.as_nanos()).collect()
    };
    assert_eq!(schedule(ms(100), 1.1), [100_000_000, 110_000_000, 121_000_000]);
    assert_eq!(schedule(Duration::from_nanos(4), 1.5), [4, 6, 9]);
    let long = Duration::new(1 << 40, 7);
    assert_eq!(schedule(long, 3.0), [1, 3, 9].map(|n| n * long.as_nanos()));
    assert_eq!(schedule(secs(1), f64::MAX)[1..], [Duration::MAX.as_nanos(); 2]);
}

#[tokio::test(start_paused = true)]
async fn a_zero_wait_lets_other_tasks_run() {
    #[method_retry(initial_interval_ms = 0, maximum_attempts = 1000)]
    async fn spin(done: &AtomicBool) -> Result<(), ()> {
        done.load(Ordering::Relaxed).then_some(()).ok_or(())
    }
    let (done, clock) = (Arc::new(AtomicBool::new(false)), Flaky::new(0));
    let other = done.clone();
    tokio::spawn(async move { other.store(true, Ordering::Relaxed) });
    assert_eq!(spin(&done).await, Ok(()));
    assert_eq!(clock.elapsed(), 0);
}

#[test]
fn a_zero_wait_needs_no_timer() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let result = runtime.block_on(run(&Flaky::new(3), every(0).maximum_attempts(5)));
    assert_eq!(result.unwrap(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_wait_of_a_year_is_waited() {
    let (flaky, year) = (Flaky::new(1), 365 * 24 * 3600 * 1000);
    run(&flaky, every(year)).await.unwrap();
    assert_eq!(flaky.waits(), [u128::from(year)]);
}
