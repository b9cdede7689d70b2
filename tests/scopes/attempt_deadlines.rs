//! An attempt's own timeout is a deadline for the calls inside it.

use std::time::Duration;

use method_retry::{RetryScope, StopReason, method_retry, retry, retry_blocking};

use crate::support::{ApiError, Flaky, every, ms, secs};
use crate::{attempts_here, call, due_in, why};

#[method_retry(initial_interval_secs = 10, maximum_attempts = 2, attempt_timeout_secs = 2)]
async fn outer(flaky: &Flaky) -> Result<usize, ApiError> {
    call(flaky).await
}

#[tokio::test(start_paused = true)]
async fn the_inner_call_returns_its_error_before_it_would_be_cut() {
    let flaky = Flaky::always();
    let (result, sibling) = tokio::join!(outer(&flaky), attempts_here());
    assert_eq!((result, sibling), (Err(ApiError::Busy), 5));
    assert_eq!(flaky.starts(), [0, 1000, 11_000, 12_000]);
}

#[tokio::test(start_paused = true)]
async fn it_holds_before_a_closure_gives_its_future() {
    let options = every(1).total_timeout(secs(2)).build();
    let spawn = || {
        let task = tokio::spawn(RetryScope::current().run(attempts_here()));
        async { anyhow::Ok(task.await?) }
    };
    assert_eq!(retry(&options, spawn).await.unwrap(), 2);
}

#[tokio::test]
async fn it_holds_in_an_attempt_that_an_engine_runs() {
    #[method_retry(initial_interval_secs = 1, attempt = attempt)]
    async fn activity() -> Result<(Option<Duration>, u32), ApiError> {
        Ok((attempt.timeout(), attempts_here().await))
    }

    assert_eq!(activity().once(1, Some(ms(900))).await.unwrap().1, 1);
    let (timeout, _) = due_in(900).run(activity().once(1, None)).await.unwrap();
    assert!(timeout.unwrap() <= ms(900));
}

#[test]
fn it_holds_in_blocking_code() {
    let (flaky, limited) = (Flaky::always(), every(1).total_timeout(secs(60)).build());
    let inner = || retry_blocking(&every(60_000).build(), || flaky.hit());
    let ending = retry_blocking(&limited, || anyhow::Ok(why(inner())));
    assert_eq!(ending.unwrap(), (StopReason::Expired, 1));
}
