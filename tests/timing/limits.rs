//! When a call runs out of attempts or time.

use std::error::Error;

use method_retry::{StopReason, method_retry, retry, retry_blocking};
use tokio::time::sleep;

use crate::support::{ApiError, Flaky, every, ms, secs};
use crate::{call, run, stop};

#[tokio::test(start_paused = true)]
async fn a_time_limit_counts_the_attempts_and_the_next_wait() {
    let flaky = Flaky::always().taking(ms(500));
    assert_eq!(stop(&flaky, every(1).expiration(ms(400))).await, (StopReason::Expired, 1));
    assert_eq!(flaky.elapsed(), 500);

    let both = |attempts, limit| every(1000).maximum_attempts(attempts).expiration(limit);
    assert_eq!(stop(&Flaky::always(), both(3, secs(60))).await, (StopReason::MaximumAttempts, 3));
    assert_eq!(stop(&Flaky::always(), both(9, secs(3))).await, (StopReason::Expired, 2));
    assert_eq!(stop(&Flaky::always(), both(9, ms(3001))).await, (StopReason::Expired, 3));
    assert_eq!(stop(&Flaky::always(), both(2, secs(3))).await, (StopReason::MaximumAttempts, 2));
}

#[tokio::test(start_paused = true)]
async fn there_is_no_hidden_time_limit() {
    assert_eq!(call(&Flaky::new(2).taking(secs(30 * 3600))).await, Ok(3));
}

/// Polls a call into its first wait, and next an hour later.
async fn poll_late<T>(call: impl Future<Output = T>) -> T {
    let mut call = std::pin::pin!(call);
    assert!(tokio::time::timeout(ms(1), &mut call).await.is_err());
    sleep(secs(3600)).await;
    call.await
}

#[tokio::test(start_paused = true)]
async fn a_call_that_is_polled_past_its_limit_starts_no_attempt() {
    let flaky = Flaky::always();
    let error = poll_late(run(&flaky, every(100).total_timeout(secs(1)))).await.unwrap_err();
    assert_eq!((error.reason(), flaky.attempts()), (StopReason::TimedOut, 1));

    let flaky = Flaky::always();
    let error = poll_late(run(&flaky, every(100).expiration(secs(1)))).await.unwrap_err();
    assert_eq!((error.reason(), flaky.attempts()), (StopReason::Expired, 1));
    assert_eq!(error.last_error(), Some(&ApiError::Busy));
}

#[tokio::test(start_paused = true)]
async fn a_late_call_stops_even_if_it_could_not_keep_its_error() {
    #[method_retry(initial_interval_ms = 100, expiration_secs = 1)]
    async fn local(flaky: &Flaky) -> Result<usize, Box<dyn Error>> {
        Ok(flaky.hit()?)
    }

    let flaky = Flaky::always();
    poll_late(local(&flaky)).await.unwrap_err();
    assert_eq!(flaky.attempts(), 1);

    for options in [every(100).total_timeout(secs(1)), every(100).expiration(secs(1))] {
        let flaky = Flaky::always();
        let call =
            retry(&options.build(), || async { flaky.hit().map_err(Box::<dyn Error>::from) });
        poll_late(call).await.unwrap_err();
        assert_eq!(flaky.attempts(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_late_call_with_no_error_to_return_makes_one_last_attempt() {
    #[method_retry(initial_interval_ms = 100, expiration_secs = 1)]
    async fn local(flaky: &Flaky) -> Result<usize, std::rc::Rc<ApiError>> {
        Ok(flaky.hit()?)
    }

    let flaky = Flaky::always();
    poll_late(local(&flaky)).await.unwrap_err();
    assert_eq!(flaky.attempts(), 2);
}

#[test]
fn a_blocking_call_that_wakes_past_its_limit_starts_no_attempt() {
    for options in [every(1).total_timeout(ms(50)), every(1).expiration(ms(50))] {
        let (flaky, options) = (Flaky::always(), options.on_retry(|_| std::thread::sleep(ms(60))));
        let error = retry_blocking(&options.build(), || flaky.hit()).unwrap_err();
        assert_eq!((error.reason(), flaky.attempts()), (StopReason::Expired, 1));
        assert_eq!(error.last_error(), Some(&ApiError::Busy));
    }
}
