//! Which copy decides an attempt, and what becomes of the other.

use std::pin::pin;
use std::sync::Arc;

use method_retry::{StopReason, method_retry};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep, timeout};

use crate::script::{HANGS, Reply, Script, eager, fails, fetch, ok};
use crate::support::ApiError::{self, Busy, CalledOff, Corrupt, NotFound, Status, Throttled};
use crate::support::{every, ms, secs};

/// The result, when it came and when the requests started. The closure and the key must agree.
async fn race(replies: &[Reply]) -> (Result<usize, ApiError>, u128, Vec<u128>) {
    let (hedge, script) = (eager(), Script::new(replies));
    let mut call = pin!(hedge.run(|| script.call()));
    let outcome = (call.as_mut().await, script.elapsed(), script.starts());
    assert_eq!(script.running(), 0, "the loser is dropped before the call's future is");

    let script = Script::new(replies);
    let mut call = pin!(fetch(&hedge, &script).with_options(&every(1).maximum_attempts(1).build()));
    let result = call.as_mut().await.map_err(|it| it.into_last_error().unwrap());
    assert_eq!((result, script.elapsed(), script.starts()), outcome);
    assert_eq!(script.running(), 0);
    outcome
}

#[tokio::test(start_paused = true)]
async fn a_first_copy_that_ends_in_time_is_the_only_one() {
    assert_eq!(race(&[ok(9)]).await, (Ok(1), 9, vec![0]));
    assert_eq!(race(&[ok(10)]).await, (Ok(1), 10, vec![0]));
    assert_eq!(race(&[fails(9, Busy)]).await, (Err(Busy), 9, vec![0]));
}

#[tokio::test(start_paused = true)]
async fn the_first_success_wins() {
    assert_eq!(race(&[HANGS, ok(5)]).await, (Ok(2), 15, vec![0, 10]));
    assert_eq!(race(&[ok(50), HANGS]).await, (Ok(1), 50, vec![0, 10]));
    assert_eq!(race(&[HANGS, ok(0)]).await, (Ok(2), 10, vec![0, 10]));
}

#[tokio::test(start_paused = true)]
async fn an_error_leaves_the_other_copy_running() {
    assert_eq!(race(&[fails(20, Busy), ok(50)]).await, (Ok(2), 60, vec![0, 10]));
    assert_eq!(race(&[ok(50), fails(1, Busy)]).await, (Ok(1), 50, vec![0, 10]));
    assert_eq!(race(&[ok(50), fails(1, Throttled(ms(5)))]).await, (Ok(1), 50, vec![0, 10]));
    let both = [fails(50, Status(503)), fails(1, Busy)];
    assert_eq!(race(&both).await, (Err(Status(503)), 50, vec![0, 10]));
}

#[tokio::test(start_paused = true)]
async fn a_final_error_ends_the_other_copy() {
    for error in [Corrupt, CalledOff] {
        let expected = (Err(error.clone()), 20, vec![0, 10]);
        assert_eq!(race(&[fails(20, error.clone()), HANGS]).await, expected);
        assert_eq!(race(&[HANGS, fails(10, error)]).await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn the_merged_policy_says_what_is_final() {
    let (hedge, replies) = (eager(), [ok(50), fails(1, NotFound)]);
    let script = Script::new(replies.clone());
    let error = fetch(&hedge, &script).detailed().await.unwrap_err();
    assert_eq!((error.reason(), error.attempts()), (StopReason::NonRetryable, 1));

    let (script, other_list) = (Script::new(replies), every(1).do_not_retry(["Busy"]).build());
    assert_eq!(fetch(&hedge, &script).with_options(&other_list).await.unwrap(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_classifier_says_what_is_final_for_any_error() {
    for (is_retryable, expected) in [(true, Ok(1)), (false, Err("busy".to_owned()))] {
        let script = Script::new([ok(50), fails(1, Busy)]);
        let call = || async { script.call().await.map_err(|it| it.to_string()) };
        assert_eq!(eager().run_if(call, |_| is_retryable).await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_value_that_is_not_ready_does_not_win() {
    #[method_retry(initial_interval_ms = 1, retry_while = |&it| it == 2, hedge = eager())]
    async fn poll(script: &Script) -> Result<usize, ApiError> {
        script.call().await
    }
    assert_eq!(poll(&Script::new([ok(50), ok(1)])).await, Ok(1));
}

#[tokio::test(start_paused = true)]
async fn two_failed_copies_are_one_attempt_and_the_next_is_hedged_too() {
    let script = Script::new([fails(20, Busy), fails(20, Busy), HANGS, ok(1)]);
    assert_eq!(fetch(&eager(), &script).await, Ok(4));
    assert_eq!(script.starts(), [0, 10, 130, 140]);
}

#[tokio::test(start_paused = true)]
async fn the_longer_hint_of_two_copies_is_obeyed() {
    let (long, short) = (Throttled(secs(5)), Throttled(secs(1)));
    for (early, late) in [(long.clone(), Busy), (long.clone(), short.clone()), (short, long)] {
        let script = Script::new([fails(20, early), fails(20, late), ok(1)]);
        assert_eq!(fetch(&eager(), &script).await, Ok(3));
        assert_eq!(script.starts(), [0, 10, 5030]);
    }
}

#[tokio::test(start_paused = true)]
async fn an_error_does_not_keep_what_the_other_copy_needs() {
    #[derive(Debug)]
    struct Holding(#[expect(dead_code)] OwnedSemaphorePermit);

    for (class, ends) in [(true.into(), 40), (method_retry::FailureClass::RetryAfter(ms(7)), 47)] {
        let (pool, began, mut copies) = (Arc::new(Semaphore::new(1)), Instant::now(), 0);
        let operation = || {
            copies += 1;
            let (pool, is_first) = (pool.clone(), copies == 1);
            async move {
                let connection = pool.acquire_owned().await.unwrap();
                sleep(ms(20)).await;
                if is_first { Err(Holding(connection)) } else { Ok(()) }
            }
        };
        timeout(secs(1), eager().run_if(operation, |_| class)).await.unwrap().unwrap();
        assert_eq!(began.elapsed(), ms(ends));
    }
}

#[tokio::test(start_paused = true)]
async fn dropping_a_call_drops_both_copies() {
    let script = Script::new([HANGS, HANGS]);
    timeout(ms(50), fetch(&eager(), &script)).await.unwrap_err();
    assert_eq!((script.starts(), script.running()), (vec![0, 10], 0));
}

#[tokio::test(start_paused = true)]
async fn a_hint_outlives_the_cut_of_the_other_copy() {
    let options = every(100).attempt_timeout(secs(1)).build();
    for (hint, retried_at) in [(secs(60), 60_020), (ms(500), 1100)] {
        let (hedge, script) = (eager(), Script::new([fails(20, Throttled(hint)), HANGS, ok(1)]));
        assert_eq!(fetch(&hedge, &script).with_options(&options).await.unwrap(), 3);
        assert_eq!(script.starts(), [0, 10, retried_at]);
    }
}
