//! Timeouts, scopes and breakers around a hedged attempt.

use method_retry::{RetryBudget, RetryScope, StopReason, method_retry};
use tokio::time::{Instant, sleep};

use crate::script::{HANGS, Script, eager, fetch, ok};
use crate::support::{ApiError, Flaky, every, ms};

#[tokio::test(start_paused = true)]
async fn a_timeout_cuts_both_copies_at_once() {
    let script = Script::new([HANGS; 4]);
    let options = every(100).attempt_timeout(ms(30)).build();
    let error = fetch(&eager(), &script).with_options(&options).await.unwrap_err();
    assert_eq!((error.reason(), error.attempts()), (StopReason::TimedOut, 2));
    assert_eq!((script.starts(), script.elapsed()), (vec![0, 10, 130, 140], 160));
    assert_eq!(script.running(), 0);
}

#[tokio::test(start_paused = true)]
async fn no_copy_starts_at_or_after_a_time_limit() {
    let once = || every(100).maximum_attempts(1);
    for limit in [ms(5), ms(10)] {
        let limits =
            [once().attempt_timeout(limit), once().total_timeout(limit), once().expiration(limit)];
        for options in limits {
            let script = Script::new([ok(50)]);
            _ = fetch(&eager(), &script).with_options(&options.build()).await;
            assert_eq!(script.starts(), [0]);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_copy_has_what_is_left_of_the_attempts_timeout() {
    #[method_retry(initial_interval_ms = 1, attempt_timeout_ms = 30, attempt = attempt, hedge = eager())]
    async fn left(script: &Script) -> Result<(u32, u128), ApiError> {
        let seen = (attempt.number(), attempt.timeout().unwrap().as_millis());
        script.call().await.map(|_| seen)
    }
    assert_eq!(left(&Script::new([HANGS, ok(1)])).await, Ok((1, 20)));
}

#[tokio::test(start_paused = true)]
async fn a_scope_that_has_ended_sends_no_copy_and_ends_none() {
    let scopes: [fn(u64) -> RetryScope; 2] = [
        |millis| RetryScope::new().deadline(Instant::now() + ms(millis)),
        |millis| RetryScope::new().stop_on(sleep(ms(millis))),
    ];
    for scope in scopes {
        for (ends, winner) in [(5, 1), (15, 2)] {
            let (hedge, script) = (eager(), Script::new([ok(50), ok(20)]));
            assert_eq!(scope(ends).run(fetch(&hedge, &script)).await, Ok(winner));
            assert_eq!(script.starts().len(), winner);

            let script = Script::new([ok(50), ok(20)]);
            assert_eq!(scope(ends).run(hedge.run(|| script.call())).await, Ok(winner));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_shut_breaker_sends_no_copy() {
    let budget = RetryBudget::default().with_breaker();
    let options = every(1).maximum_attempts(1).budget(budget.clone()).build();
    let (hedge, script) = (eager(), Script::new([ok(50), ok(1)]));
    assert_eq!(fetch(&hedge, &script).with_options(&options).await.unwrap(), 2);

    let script = Script::new([ok(50)]);
    let outage = async {
        let down = Flaky::always();
        while !budget.is_shut() {
            method_retry::retry(&options, || down.call()).await.unwrap_err();
        }
    };
    let (result, ()) = tokio::join!(biased; fetch(&hedge, &script).with_options(&options), outage);
    assert_eq!((result.unwrap(), script.starts()), (1, vec![0]));
}
