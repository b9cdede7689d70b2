//! Cutting an attempt.

use std::error::Error;
use std::io;
use std::time::Duration;

use method_retry::{FailureClass, RetryOptions, StopReason, method_retry, retry_blocking};
use tokio::time::sleep;

use crate::support::{ApiError, Flaky, every, ms, secs};
use crate::{run, stop};

#[tokio::test(start_paused = true)]
async fn attempt_timeouts_grow_to_their_cap_and_the_total_cuts_the_last() {
    #[method_retry(
        initial_interval_ms = 10,
        backoff_coefficient = 1,
        attempt_timeout_ms = 100,
        attempt_timeout_multiplier = 2,
        maximum_attempt_timeout_ms = 300,
        total_timeout_ms = 1000,
        attempt = attempt,
    )]
    async fn hang(seen: &mut Vec<(u32, u128)>) -> io::Result<()> {
        sleep(ms(5)).await;
        seen.push((attempt.number(), attempt.timeout().unwrap().as_millis()));
        std::future::pending().await
    }
    let (mut seen, clock) = (Vec::new(), Flaky::new(0));
    let error = hang(&mut seen).await.unwrap_err();
    assert_eq!((error.kind(), clock.elapsed()), (io::ErrorKind::TimedOut, 1000));
    assert_eq!(seen, [(1, 95), (2, 195), (3, 295), (4, 295), (5, 55)]);
}

#[tokio::test(start_paused = true)]
async fn less_than_a_millisecond_left_is_still_a_timeout() {
    let flaky = Flaky::always().taking(ms(100));
    let total = ms(110) + Duration::from_nanos(999_999);
    assert_eq!(stop(&flaky, every(10).total_timeout(total)).await, (StopReason::TimedOut, 2));
    assert_eq!(flaky.elapsed(), 111);
}

#[tokio::test(start_paused = true)]
async fn an_attempt_that_ends_on_its_deadline_is_not_cut() {
    let flaky = Flaky::new(0).taking(ms(100));
    assert_eq!(run(&flaky, every(1).attempt_timeout(ms(100))).await.unwrap(), 1);
}

#[tokio::test]
async fn an_attempt_that_never_idles_is_cut() {
    #[method_retry(initial_interval_ms = 1, total_timeout_ms = 5)]
    async fn busy() -> io::Result<()> {
        loop {
            tokio::task::coop::consume_budget().await;
        }
    }
    assert_eq!(busy().await.unwrap_err().kind(), io::ErrorKind::TimedOut);
}

#[tokio::test(start_paused = true)]
async fn a_cut_keeps_only_the_text_of_an_earlier_attempt() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 4, attempt_timeout_secs = 1, attempt = attempt)]
    async fn send() -> Result<(), ApiError> {
        if attempt.number() > 2 {
            sleep(secs(9)).await;
        }
        Err(ApiError::Status(500 + u16::try_from(attempt.number()).unwrap()))
    }

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2, attempt_timeout_secs = 1, attempt = attempt)]
    async fn local() -> Result<(), Box<dyn Error>> {
        sleep(secs(u64::from(attempt.number() - 1) * 9)).await;
        Err("first".into())
    }

    let error = send().detailed().await.unwrap_err();
    assert_eq!((error.reason(), error.attempts()), (StopReason::TimedOut, 4));
    assert_eq!((error.last_error(), error.clone().into_last_error()), (None, None));
    assert!(matches!(error.source().unwrap().downcast_ref(), Some(ApiError::Aborted(_))));
    assert_eq!(send().await, Err(error.into_inner()));
    let text = send().await.unwrap_err().to_string();
    assert_eq!(text, "attempt 4 timed out; the last error was: status 502");

    let error = local().detailed().await.unwrap_err();
    assert!(error.last_error().is_none() && format!("{error:#}").ends_with("first"), "{error:#}");
}

#[test]
fn a_blocking_attempt_is_never_cut() {
    #[method_retry(initial_interval_ms = 1, total_timeout_ms = 2)]
    fn slow(flaky: &Flaky) -> Result<usize, String> {
        std::thread::sleep(ms(3));
        flaky.hit().map_err(|error| error.to_string())
    }

    #[method_retry(initial_interval_ms = 1, attempt_timeout_secs = 3600, attempt_timeout_multiplier = 2, attempt = attempt, options = options)]
    fn applies(options: &RetryOptions) -> io::Result<Duration> {
        (attempt.timeout().filter(|_| attempt.number() > 1)).ok_or(io::ErrorKind::Other.into())
    }

    assert_eq!(slow(&Flaky::new(0)), Ok(1));
    assert_eq!(slow(&Flaky::new(1)), Err("busy".into()));
    assert!((secs(3600)..=secs(7200)).contains(&applies(&RetryOptions::default()).unwrap()));
    let spent = every(1).attempt_timeout(Duration::from_nanos(1)).attempt_timeout_multiplier(1.0);
    assert_eq!(applies(&spent.clone().build()).unwrap(), Duration::from_nanos(1));

    let refused = retry_blocking(&spent.build(), || Flaky::new(0).hit()).unwrap_err();
    assert_eq!(refused.invalid_options().unwrap().field(), "attempt_timeout");
}

#[tokio::test(start_paused = true)]
async fn a_cut_keeps_the_text_of_an_error_that_is_no_error_trait() {
    #[derive(Debug, Clone, method_retry::Failure)]
    struct Named;

    macro_rules! aborted {
        ($type:ty, $error:expr) => {{
            #[method_retry(initial_interval_secs = 1, attempt = attempt)]
            async fn run() -> Result<(), $type> {
                sleep(secs(u64::from(attempt.number() - 1) * 9)).await;
                Err($error)
            }
            let limited = every(1).total_timeout(secs(1)).build();
            format!("{:#}", run().with_options(&limited).await.unwrap_err())
        }};
    }
    assert!(aborted!(String, "text".into()).ends_with("the last error was: text"));
    assert!(aborted!(Named, Named).ends_with("the last error was: Named"));

    let timed_out = run(&Flaky::new(0).taking(secs(2)), every(1).total_timeout(secs(1))).await;
    let ApiError::Aborted(aborted) = timed_out.unwrap_err().into_inner() else {
        panic!("not aborted")
    };
    assert_eq!(FailureClass::of(&aborted), FailureClass::Retryable);
}

#[tokio::test(start_paused = true)]
async fn a_busy_attempt_is_not_cut_early() {
    #[method_retry(initial_interval_ms = 1, total_timeout_secs = 60)]
    async fn busy() -> io::Result<()> {
        for _ in 0..1000 {
            tokio::task::coop::consume_budget().await;
        }
        Ok(())
    }
    assert!(busy().await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn the_timeout_of_a_failed_attempt_does_not_wake_the_call_in_its_wait() {
    #[method_retry(initial_interval_secs = 5, attempt_timeout_secs = 1)]
    async fn fetch(flaky: &Flaky) -> Result<usize, ApiError> {
        flaky.call().await
    }
    let (flaky, mut polls) = (Flaky::new(1).taking(ms(10)), 0);
    let mut call = std::pin::pin!(fetch(&flaky));
    let counted = std::future::poll_fn(|cx| {
        polls += 1;
        call.as_mut().poll(cx)
    });
    assert_eq!(counted.await, Ok(2));
    // One poll starts each attempt, and one ends it.
    assert_eq!(polls, 4);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_is_polled_too_late_does_not_blame_its_attempt() {
    #[method_retry(initial_interval_secs = 1, total_timeout_secs = 5)]
    async fn refused() -> io::Result<()> {
        Err(io::Error::other("refused"))
    }
    let mut call = std::pin::pin!(refused());
    tokio::time::timeout(ms(1), &mut call).await.unwrap_err();
    sleep(secs(6)).await;
    let text = call.await.unwrap_err().to_string();
    assert_eq!(text, "the call timed out in a wait; the last error was: refused");
}
