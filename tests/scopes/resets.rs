//! `reset_after` and `attempt.progressed()`.

use std::sync::Mutex;
use std::time::Duration;

use method_retry::{Attempt, RetryOptionsBuilder, RetryScope, StopReason, method_retry};
use tokio::time::{Instant, sleep};

use crate::support::{ApiError, Flaky, every, ms, secs};
use crate::{call, cap, due_in, why};

/// Attempt *n* lasts `lasts[n - 1]` seconds, or no time past the end of the list.
#[method_retry(initial_interval_secs = 1, maximum_attempts = 3, reset_after_secs = 60, attempt = it)]
async fn connect(flaky: &Flaky, lasts: &[u64]) -> Result<usize, ApiError> {
    let result = flaky.hit();
    sleep(secs(lasts.get(it.number() as usize - 1).copied().unwrap_or(0))).await;
    result
}

/// The attempts whose numbers are listed make progress.
#[method_retry(initial_interval_secs = 1, maximum_attempts = 3, attempt = attempt)]
async fn transfer(flaky: &Flaky, progress: &[u32]) -> Result<usize, ApiError> {
    if progress.contains(&attempt.number()) {
        attempt.progressed();
    }
    flaky.call().await
}

fn seconds(flaky: &Flaky) -> Vec<u128> {
    flaky.starts().iter().map(|it| it / 1000).collect()
}

#[tokio::test(start_paused = true)]
async fn a_long_attempt_starts_the_wait_and_the_limit_again() {
    let flaky = Flaky::always();
    let result = connect(&flaky, &[0, 0, 60]).detailed().await;
    assert_eq!(
        (why(result), seconds(&flaky)),
        ((StopReason::MaximumAttempts, 5), vec![0, 1, 3, 64, 66])
    );

    assert_eq!(why(connect(&Flaky::always(), &[0, 0, 59]).detailed().await).1, 3);
    let off = every(1000).no_reset_after().build();
    assert_eq!(why(connect(&Flaky::always(), &[0, 0, 60]).with_options(&off).await).1, 3);
}

#[tokio::test(start_paused = true)]
async fn expiration_starts_again_but_no_other_time_limit_does() {
    let run = async |scope: RetryScope, options: RetryOptionsBuilder| {
        let options = options.unlimited_attempts().build();
        why(scope.run(connect(&Flaky::always(), &[0, 100]).with_options(&options)).await)
    };
    assert_eq!(
        run(RetryScope::new(), every(1000).expiration(secs(5))).await,
        (StopReason::Expired, 4)
    );
    let total = every(1000).total_timeout(secs(103));
    assert_eq!(run(RetryScope::new(), total).await, (StopReason::Expired, 3));
    assert_eq!(run(due_in(5000), every(1000)).await, (StopReason::Expired, 2));
}

#[tokio::test(start_paused = true)]
async fn progress_resets_only_the_attempt_that_made_it() {
    let flaky = Flaky::always();
    assert_eq!(why(transfer(&flaky, &[3, 4]).detailed().await).1, 6);
    assert_eq!(flaky.waits(), [1000, 2000, 1000, 1000, 2000]);

    assert_eq!(why(cap(2).run(transfer(&Flaky::always(), &[2]).detailed()).await).1, 3);
    let corrupt = Flaky::always().with(ApiError::Corrupt);
    assert_eq!(why(transfer(&corrupt, &[1]).detailed().await), (StopReason::NonRetryable, 1));
}

#[tokio::test(start_paused = true)]
async fn progress_before_a_cut_counts_and_the_timeout_shrinks_back() {
    let options = every(1000).attempt_timeout(secs(10)).attempt_timeout_multiplier(2.0).build();
    let flaky = Flaky::always().taking(secs(999));
    assert_eq!(why(transfer(&flaky, &[3]).with_options(&options).await), (StopReason::TimedOut, 5));
    assert_eq!(seconds(&flaky), [0, 11, 33, 74, 96]);
}

#[test]
fn a_blocking_helper_can_report_progress_but_a_stale_attempt_cannot() {
    #[method_retry(initial_interval_ms = 0, maximum_attempts = 3, attempt = attempt)]
    fn each(helper: &dyn Fn(Attempt)) -> Result<(), u32> {
        helper(attempt);
        Err(attempt.number())
    }

    let from_a_thread = |it: Attempt| {
        if it.number() == 3 {
            std::thread::spawn(move || it.progressed()).join().unwrap();
        }
    };
    assert_eq!(each(&from_a_thread), Err(5));

    let earlier = Mutex::new(Vec::new());
    let stale = |it| {
        let mut earlier = earlier.lock().unwrap();
        earlier.iter().for_each(Attempt::progressed);
        earlier.push(it);
    };
    assert_eq!([each(&stale), each(&stale)], [Err(3), Err(3)]);

    // The second attempt's progress counts once, however often it is told.
    let second = Mutex::new(None);
    let repeated = |it: Attempt| {
        let mut second = second.lock().unwrap();
        if it.number() == 2 {
            *second = Some(it);
        }
        second.iter().filter(|_| it.number() < 9).for_each(Attempt::progressed);
    };
    assert_eq!(each(&repeated), Err(4));
}

#[tokio::test(start_paused = true)]
async fn the_timeline_agrees_with_a_real_call() {
    let options = every(1000).maximum_attempts(2).expiration(secs(5)).reset_after(secs(10));
    for (takes, attempts) in [(10, 6), (3, 2)] {
        let (flaky, options) = (Flaky::always().taking(secs(takes)), options.clone());
        let call = call(&flaky).with_options(&options.total_timeout(secs(60)).build());
        let (timeline, began) = (call.policy().unwrap().timeline(secs(takes)), Instant::now());
        assert_eq!(why(call.await).1, attempts);
        let (starts, ends): (Vec<_>, Vec<_>) =
            timeline.map(|it| (it.start.as_millis(), it.end)).unzip();
        assert_eq!((starts, ends.last()), (flaky.starts(), Some(&began.elapsed())));
    }
}

#[test]
fn the_worst_case_is_unbounded_only_if_a_reset_can_prolong_the_call() {
    let worst = |options: RetryOptionsBuilder| {
        let policy = options.attempt_timeout(secs(10)).validate_build_with_defaults().unwrap();
        policy.worst_case()
    };
    let twice = || every(1000).maximum_attempts(2);
    assert_eq!(worst(twice().reset_after(secs(11))), Some(secs(21)));
    assert_eq!(worst(twice().reset_after(secs(10))), None);
    assert_eq!(worst(twice().reset_after(secs(10)).total_timeout(secs(99))), Some(secs(99)));
    assert_eq!(worst(twice().reset_after(secs(10)).maximum_attempts(1)), Some(secs(10)));
}

#[test]
fn zero_is_refused() {
    let invalid = every(1).reset_after(Duration::ZERO).validate_build_with_defaults().unwrap_err();
    assert_eq!(invalid.field(), "reset_after");
    assert!(every(1).reset_after(ms(1)).validate_build_with_defaults().is_ok());
}

#[cfg(feature = "serde")]
#[test]
fn a_config_file_sets_it_or_switches_it_off() {
    use method_retry::RetryOptions;

    for (text, expected) in [
        ("reset_after = '1m'", RetryOptions::builder().reset_after(secs(60))),
        ("reset-after = 'off'", RetryOptions::builder().no_reset_after()),
    ] {
        let options: RetryOptions = toml::from_str(text).unwrap();
        assert_eq!(options, expected.build());
        assert_eq!(toml::from_str(&toml::to_string(&options).unwrap()), Ok(options));
    }
}
