//! The forms in which the attribute takes options and durations.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use method_retry::{RetryOptions, method_retry};

use crate::support::{ApiError, Flaky, every, ms, secs};

#[tokio::test(start_paused = true)]
async fn options_take_each_holder_and_are_evaluated_once() {
    macro_rules! check {
        ($($type:ty = $value:expr => $wait:expr;)*) => {$({
            #[method_retry(initial_interval_ms = 1, options = options)]
            async fn run(flaky: &Flaky, options: $type) -> Result<usize, ApiError> {
                flaky.call().await
            }
            let flaky = Flaky::new(1);
            assert_eq!(run(&flaky, $value).await, Ok(2));
            assert_eq!(flaky.waits(), [$wait]);
        })*};
    }

    static EVALUATED: AtomicU32 = AtomicU32::new(0);

    #[method_retry(options = every(u64::from(EVALUATED.fetch_add(1, Ordering::Relaxed)) + 1).build())]
    async fn counted(flaky: &Flaky) -> Result<usize, ApiError> {
        flaky.call().await
    }

    let options = every(9).build();
    check! {
        RetryOptions = options.clone() => 9;
        &RetryOptions = &options => 9;
        Arc<RetryOptions> = Arc::new(options.clone()) => 9;
        Option<Arc<RetryOptions>> = Some(Arc::new(options.clone())) => 9;
        Option<&RetryOptions> = None => 1;
    }
    assert_eq!(counted(&Flaky::new(3)).await, Ok(4));
    assert_eq!(EVALUATED.load(Ordering::Relaxed), 1);
}

#[test]
fn the_attribute_takes_durations_in_each_form() {
    const BASE: u16 = 30;

    #[method_retry(
        initial_interval_secs = 0.1,
        maximum_interval_ms = BASE * 1000 / 2,
        expiration = Duration::new(7, 1),
        total_timeout_secs = 5_000_000_000,
        attempt_timeout_ms = 0.000_001,
        maximum_attempt_timeout_secs = 1.000_000_001,
        maximum_retry_after_secs = 1e30,
        maximum_attempts = u32::MAX,
    )]
    async fn run() -> Result<(), ApiError> {
        Ok(())
    }
    let policy = run().policy().unwrap();
    assert_eq!((policy.initial_interval(), policy.maximum_interval()), (ms(100), secs(15)));
    assert_eq!(policy.expiration(), Some(Duration::new(7, 1)));
    assert_eq!(policy.total_timeout(), Some(secs(5_000_000_000)));
    assert_eq!(policy.attempt_timeout(), Some(Duration::from_nanos(1)));
    assert_eq!(policy.maximum_attempt_timeout(), Some(Duration::new(1, 1)));
    assert_eq!(policy.maximum_retry_after(), secs(u64::MAX));
    assert_eq!(policy.maximum_attempts(), Some(u32::MAX));
}
