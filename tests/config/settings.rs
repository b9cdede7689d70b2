//! The keys and defaults of a gax section.

use std::time::Duration;

use method_retry::{Jitter, RetryOptions, RetrySettings, retry};

use crate::support::{Flaky, every, secs};
use crate::{assert_says, section};

#[test]
fn the_defaults_are_those_of_gax() {
    let policy = |keys| {
        RetryOptions::from(section(keys).unwrap())
            .to_builder()
            .validate_build_with_defaults()
            .unwrap()
    };
    assert_eq!(section("{}"), Ok(RetrySettings::default()));
    assert_eq!(section("# nothing"), Ok(RetrySettings::default()));
    let bare = policy("{}");
    assert_eq!((bare.maximum_attempts(), bare.jitter()), (Some(1), Jitter::Full));
    assert_eq!(policy("max-attempts: 3").schedule().collect::<Vec<_>>(), [Duration::ZERO; 2]);
    let timed = policy("total-timeout: 1s; jittered: no; max-rpc-timeout: 1s");
    assert_eq!((timed.maximum_attempts(), timed.jitter()), (None, Jitter::None));
    assert_eq!((timed.attempt_timeout(), timed.maximum_attempt_timeout()), (None, Some(secs(1))));
}

#[test]
fn a_refusal_names_the_key_the_value_and_the_line() {
    for (keys, parts) in [
        (
            "max-attempts: 1; max-atempts: 3",
            &["unknown key `max-atempts`", "`max-attempts`", "line 4"][..],
        ),
        ("max-attempts: 1; max-attempts: 3", &["max-attempts", "line 4"]),
        ("max-attempts: 1; maxAttempts: 3", &["`maxAttempts` is given twice", "line 4"]),
        ("jittered: true; total-timeout: 30", &["`total-timeout`", "`30`", "unit", "line 4"]),
        ("total-timeout: '1.5'", &["`1.5`", "unit", "line 3"]),
        ("total-timeout: P2M", &["`P2M`", "months", "line 3"]),
        ("total-timeout: 2M", &["`2M`", "months"]),
        ("total-timeout: 1 year", &["`1 year`", "years"]),
        ("total-timeout: -5s", &["`-5s`", "negative"]),
        ("total-timeout: -5", &["`-5`", "negative"]),
        ("total-timeout: PT-5S", &["`PT-5S`", "negative"]),
        ("total-timeout: 5s ago", &["negative"]),
        ("total-timeout: .inf", &["`total-timeout`", "inf", "line 3"]),
        ("total-timeout: PT0.0000000001S", &["nine decimals"]),
        ("total-timeout: infinity", &["finite"]),
        (&format!("total-timeout: {}", "x".repeat(99)), &["x…`"]),
        ("total-timeout: off", &["`off`"]),
        ("colour: red", &["unknown key `colour`", "the keys are", "`jittered`"]),
        ("total-timeout: soon", &["`soon`", "`100ms`"]),
        ("total-timeout: [1s]", &["`total-timeout`", "a list", "line 3"]),
        ("total-timeout: {s: 1}", &["`total-timeout`", "a map", "line 3"]),
        (
            "retry-delay-multiplier: 0.5",
            &["`retry-delay-multiplier`", "`0.5`", "at least 1", "line 3"],
        ),
        ("rpc-timeout-multiplier: .nan", &["`rpc-timeout-multiplier`", "finite", "line 3"]),
        ("rpc-timeout-multiplier: 1e999", &["`rpc-timeout-multiplier`", "finite", "line 3"]),
        ("retry-delay-multiplier: 1,5", &["`1,5`", "1.5"]),
        ("max-attempts: -1", &["`max-attempts`", "`-1`", "negative"]),
        ("max-attempts: 2.5", &["`2.5`", "whole"]),
        ("jittered: maybe", &["`jittered`", "`maybe`"]),
        (
            "initial-retry-delay: 1s; max-retry-delay: T0.5S",
            &["`T0.5S`", "`max-retry-delay` (500ms)", "`initial-retry-delay` (1s)", "line 4"],
        ),
        (
            "initial-rpc-timeout: 1s",
            &["`max-rpc-timeout` (0ns)", "`initial-rpc-timeout` (1s)", "line 3"],
        ),
        ("\"a\\nb\": 1", &["`a\\nb`"]),
    ] {
        assert_says(&section(keys).unwrap_err(), parts);
    }
}

#[tokio::test(start_paused = true)]
async fn jitter_from_a_file_acts_as_jitter_from_code() {
    let settings =
        section("initial-retry-delay: 1s; max-retry-delay: 1s; max-attempts: 9").unwrap();
    let partial = serde_json::from_str(r#"{"jitter": "full"}"#).unwrap();
    let steady = || every(1000).backoff_coefficient(1.0);
    let mut schedules = Vec::new();
    for options in
        [steady().jitter(Jitter::Full).build(), settings.into(), steady().build().merge(&partial)]
    {
        let flaky = Flaky::new(5);
        retry(&options.to_builder().jitter_seed(3).build(), || flaky.call()).await.unwrap();
        schedules.push(flaky.waits());
    }
    assert!(
        schedules[0] != [1000; 5] && schedules.iter().all(|it| *it == schedules[0]),
        "{schedules:?}"
    );
}
