//! Random waits.

use std::collections::HashSet;
use std::time::Duration;

use method_retry::{
    Decision, FailureClass, Jitter, RetryOptionsBuilder, StopReason, retry_blocking,
};

use crate::run;
use crate::support::{Flaky, every, ms, secs};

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
        child.args(["jitter::jitter_differs_between_processes", "--nocapture"]).env(CHILD, "1");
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
