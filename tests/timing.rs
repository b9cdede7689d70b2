//! Waits, limits, timeouts, jitter and hints.

mod support;

use std::collections::HashSet;
use std::error::Error;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use method_retry::{
    Decision, FailureClass, Jitter, RetryError, RetryOptions, RetryOptionsBuilder, StopReason,
    method_retry, retry_blocking,
};
use support::{ApiError, Flaky, every, ms, secs};
use tokio::time::sleep;

#[method_retry(initial_interval_secs = 1)]
async fn call(flaky: &Flaky) -> Result<usize, ApiError> {
    flaky.call().await
}

async fn run(flaky: &Flaky, options: RetryOptionsBuilder) -> Result<usize, RetryError<ApiError>> {
    call(flaky).with_options(&options.build()).await
}

async fn stop(flaky: &Flaky, options: RetryOptionsBuilder) -> (StopReason, u32) {
    let error = run(flaky, options).await.unwrap_err();
    (error.reason(), error.attempts())
}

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

async fn jittered(options: RetryOptionsBuilder) -> Vec<u128> {
    let flaky = Flaky::new(300);
    run(&flaky, options.maximum_interval(secs(1))).await.unwrap();
    flaky.waits()
}

#[tokio::test(start_paused = true)]
async fn jitter_fills_its_range_and_never_passes_the_cap() {
    for (jitter, floor) in [(Jitter::Full, 0), (Jitter::Equal, 500)] {
        let waits = jittered(every(1000).jitter(jitter).jitter_seed(1)).await;
        assert!((floor..floor + 25).contains(waits.iter().min().unwrap()), "{waits:?}");
        assert!((975..=1000).contains(waits.iter().max().unwrap()), "{waits:?}");
        assert!((waits.iter().sum::<u128>() / 300).abs_diff(floor.midpoint(1000)) < 50);
    }
}

#[tokio::test(start_paused = true)]
async fn jitter_repeats_only_with_a_seed() {
    let full = || every(1000).jitter(Jitter::Full);
    assert_eq!(jittered(full().jitter_seed(1)).await, jittered(full().jitter_seed(1)).await);
    let mut distinct = HashSet::new();
    for options in [full().jitter_seed(1), full().jitter_seed(2), full(), full()] {
        assert!(distinct.insert(jittered(options).await));
    }
}

#[test]
fn jitter_differs_between_processes() {
    const CHILD: &str = "METHOD_RETRY_PRINT_JITTER";
    if std::env::var_os(CHILD).is_some() {
        let options = every(1).jitter(Jitter::Full).on_retry(|it| println!("wait {:?}", it.wait()));
        let flaky = Flaky::new(3);
        retry_blocking(&options.build(), || flaky.hit()).unwrap();
        return;
    }
    let waits = || {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        child.args(["jitter_differs_between_processes", "--nocapture"]).env(CHILD, "1");
        let output = String::from_utf8(child.output().unwrap().stdout).unwrap();
        output.lines().filter(|line| line.contains("wait ")).collect::<String>()
    };
    assert_ne!(waits(), waits());
}

#[test]
fn a_time_limit_tests_the_jittered_wait() {
    let options = every(1000).jitter(Jitter::Full).expiration(ms(600));
    let policy = options.validate_build_with_defaults().unwrap();
    let decide = |draw| policy.decide(1, Duration::ZERO, FailureClass::Retryable, draw);
    assert_eq!(decide(0.25), Decision::Wait(ms(250)));
    assert_eq!(decide(0.75), Decision::Stop(StopReason::Expired));
}

fn throttled(hint: Duration) -> Flaky {
    Flaky::always().with(ApiError::Throttled(hint))
}

#[tokio::test(start_paused = true)]
async fn a_hint_only_lengthens_a_wait_even_past_the_cap() {
    for (hint, options, waits) in [
        (5, every(1000), [5000, 5000]),
        (60, every(1000).maximum_interval(secs(5)), [60_000, 60_000]),
        (1, every(5000), [5000, 10_000]),
        (3600, every(1), [3_600_000, 3_600_000]),
    ] {
        let flaky = throttled(secs(hint));
        assert_eq!(
            stop(&flaky, options.maximum_attempts(3)).await,
            (StopReason::MaximumAttempts, 3)
        );
        assert_eq!(flaky.waits(), waits);
    }
}

#[tokio::test(start_paused = true)]
async fn a_hint_that_does_not_fit_stops_at_once() {
    for (hint, options, reason) in [
        (secs(30), every(1).total_timeout(secs(4)), StopReason::Expired),
        (secs(3601), every(1), StopReason::RetryAfterTooLong),
        (secs(11), every(1).maximum_retry_after(secs(10)), StopReason::RetryAfterTooLong),
        (Duration::MAX, every(1).expiration(secs(4)), StopReason::Expired),
    ] {
        let flaky = throttled(hint);
        assert_eq!((stop(&flaky, options).await, flaky.elapsed()), ((reason, 1), 0));
    }
}

#[tokio::test(start_paused = true)]
async fn polling_retries_a_value_and_returns_the_last() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 4, retry_while = |count| *count < wanted)]
    async fn poll(flaky: &Flaky, wanted: usize) -> Result<usize, ApiError> {
        flaky.call().await
    }
    assert_eq!(poll(&Flaky::new(1), 3).await, Ok(3));
    assert_eq!(poll(&Flaky::new(0), 9).await, Ok(4));
    assert_eq!(poll(&Flaky::new(0), 9).detailed().await.unwrap(), 4);
    assert_eq!(poll(&Flaky::always(), 9).await, Err(ApiError::Busy));
    assert!(poll(&Flaky::new(0), 0).policy().unwrap().has_retry_while());
}

#[tokio::test(start_paused = true)]
async fn the_timeline_and_worst_case_agree_with_a_real_call() {
    let options = every(100).attempt_timeout(ms(200)).attempt_timeout_multiplier(2.0);
    for (options, worst) in [
        (options.clone().maximum_attempts(3), Some(1700)),
        (options.clone().total_timeout(secs(1)), Some(1000)),
        (options.maximum_attempt_timeout(ms(400)).expiration(secs(1)), Some(1400)),
    ] {
        let policy = options.clone().validate_build_with_defaults().unwrap();
        let flaky = Flaky::always().taking(secs(9));
        let (reason, _) = stop(&flaky, options).await;
        let timeline: Vec<_> = policy.timeline(secs(9)).collect();
        assert_eq!(
            timeline.iter().map(|it| it.start.as_millis()).collect::<Vec<_>>(),
            flaky.starts()
        );
        let last = timeline.last().unwrap();
        assert_eq!((last.end.as_millis(), last.then), (flaky.elapsed(), Decision::Stop(reason)));
        assert_eq!(policy.worst_case().map(|it| it.as_millis()), worst);
    }

    let worst =
        |options: RetryOptionsBuilder| options.validate_build_with_defaults().unwrap().worst_case();
    let steady = || every(1000).backoff_coefficient(1.0).attempt_timeout(secs(2));
    assert_eq!(worst(steady().maximum_attempts(1_000_000)), Some(secs(2_999_999)));
    assert_eq!(worst(steady()), None);
    assert_eq!(worst(every(1).maximum_attempts(2).expiration(secs(1))), None);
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
async fn a_wait_of_a_year_is_waited() {
    let (flaky, year) = (Flaky::new(1), 365 * 24 * 3600 * 1000);
    run(&flaky, every(year)).await.unwrap();
    assert_eq!(flaky.waits(), [u128::from(year)]);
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

#[test]
fn a_timeline_cuts_only_attempts_that_outlast_their_timeout() {
    let options =
        every(10).maximum_attempts(1).attempt_timeout(ms(100)).attempt_timeout_multiplier(3.0);
    let policy = options.validate_build_with_defaults().unwrap();
    assert_eq!(policy.attempt_timeout_multiplier().to_string(), "3");
    for (takes, end, reason) in [
        (40, 40, StopReason::MaximumAttempts),
        (100, 100, StopReason::MaximumAttempts),
        (101, 100, StopReason::TimedOut),
    ] {
        let only = policy.timeline(ms(takes)).next().unwrap();
        assert_eq!((only.end, only.then), (ms(end), Decision::Stop(reason)));
    }
}
