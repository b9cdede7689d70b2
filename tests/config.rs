//! Policies in files and environment variables.

#![cfg(feature = "yaml")]

mod support;

use std::time::Duration;

use method_retry::{Jitter, RetryOptions, RetrySettings, retry};
use serde::{Deserialize, Serialize};
use support::{Flaky, every, ms, secs};

const CONNECTOR: &str = include_str!("../examples/connector.yml");

fn section(keys: &str) -> Result<RetrySettings, String> {
    let file = format!("name: demo\nretry:\n  {}\n", keys.replace("; ", "\n  "));
    RetrySettings::from_yaml(&file).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

#[test]
fn a_connector_file_gives_every_key() {
    let expected = RetrySettings {
        initial_retry_delay: ms(500),
        retry_delay_multiplier: 2.0,
        max_retry_delay: secs(4),
        jittered: true,
        max_attempts: 6,
        total_timeout: secs(30),
        initial_rpc_timeout: secs(2),
        rpc_timeout_multiplier: 1.5,
        max_rpc_timeout: secs(6),
    };
    let variants = [
        CONNECTOR.to_owned(),
        format!("\u{feff}{}", CONNECTOR.replace('\n', "\r\n")),
        format!("---\n{}\n...\n", CONNECTOR.replace("\n  ", "   \n    ")),
        CONNECTOR.replace('-', "_"),
        format!("kind: other\n---\n{CONNECTOR}---\n"),
        CONNECTOR.replace("max-attempts: 6", "maxAttempts: '6' # tries"),
        CONNECTOR.replace(": 1.5", ": \"1.5\"\n  Jittered: \"True\""),
        CONNECTOR
            .replace("level: info", "level: !env LEVEL\n  retry: 3\n  7: .inf\n  a: 1\n  a: 2"),
        format!(
            "base: &base {{max-attempts: 6}}\n{}",
            CONNECTOR.replace("max-attempts: 6", "<<: *base")
        ),
    ];
    for file in variants {
        assert_eq!(RetrySettings::from_yaml(&file), Ok(expected), "{file}");
    }
}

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
fn durations_read_as_people_write_them() {
    for (expected, spellings) in [
        (
            ms(1),
            &[
                "T0.001S", "PT0.001S", "pt0.001s", "t0,001s", "1ms", "1 ms", "0.001s", "1MS",
                "1000us",
            ][..],
        ),
        (secs(120), &["T2M", "T120S", "2m", "2 minutes", "2min", "120S", "00:02:00", "' 2m '"]),
        (secs(150), &["2m 30s", "2m30s", "2.5m", "PT2M30S"]),
        (secs(131_445), &["P1DT12H30M45S", "1DT12H30M45S", "p1dt12h30m45s", "1d 12h 30m 45s"]),
        (secs(86_400), &["P1D", "1D", "1 day"]),
        (Duration::from_nanos(1), &["PT0.000000001S", "1ns"]),
        (Duration::ZERO, &["0", "'0'", "0.0", "0s", "PT0S", "P0D", "~", ""]),
    ] {
        for text in spellings {
            let read = section(&format!("total-timeout: {text}")).map(|it| it.total_timeout);
            assert_eq!(read, Ok(expected), "{text}");
        }
    }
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

#[test]
fn a_file_without_one_usable_section_is_refused_and_not_quoted() {
    let nested =
        |depth| format!("retry: {{}}\nother: {}{}\n", "[".repeat(depth), "]".repeat(depth));
    let aliases = (1..30).fold("a0: &a0 [x, x]\n".to_owned(), |file, n| {
        format!("{file}a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)
    });
    assert!(RetrySettings::from_yaml(&nested(60)).is_ok());
    assert!(RetrySettings::from_yaml("retry:\ntopic: orders\n").is_ok());
    assert!(RetrySettings::from_yaml("retry: {}\nmax-attempts: 3\n").is_ok());
    assert!(
        RetrySettings::from_yaml(&format!("retry: {{}}\n{}", "#".repeat((1 << 20) - 10))).is_ok()
    );
    for (file, parts) in [
        ("", &["no top-level `retry:` section"][..]),
        ("password: hunter2\nclient:\n  retry: {}\n", &["no top-level `retry:` section"]),
        ("password: hunter2\nretry:\nmax-attempts: 3\n", &["`max-attempts`", "indent", "line 3"]),
        ("retry: {}\npassword: hunter2\nretry: {}\n", &["retry", "line 3"]),
        ("password: hunter2\nretry:\n  nope: 1\n", &["`nope`"]),
        ("password: hunter2\nretry: 3\n", &["a map of retry settings", "line 2"]),
        ("password: 'hunter2\nretry: {}\n", &["line"]),
        ("hunter2", &["line 1"]),
        ("retry: {}\n---\nretry: {}\n", &["several documents"]),
        ("# pasted\npassword:\u{a0}hunter2\nretry: {}\n", &["line 2 has a no-break space"]),
        (&"#".repeat((1 << 20) + 1), &["1 MiB"]),
        (&nested(100), &["64"]),
        (&nested(200_000), &["64"]),
        (&aliases, &["too large or too complex"]),
    ] {
        let message = RetrySettings::from_yaml(file).unwrap_err().to_string();
        assert_says(&message, parts);
        assert!(!message.contains("hunter2"), "{message}");
    }
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
struct Config {
    retry: RetryOptions,
}

#[test]
fn options_nest_in_any_format() {
    let options = every(250).backoff_coefficient(3.0).unlimited_attempts().no_expiration();
    let retry = options.jitter(Jitter::Full).do_not_retry(["NotFound", "404"]).build();
    let expected = Config { retry };

    let yaml = "retry:\n  initial-interval: 250ms\n  backoff-coefficient: 3\n  maximum-attempts: unlimited\n  expiration: off\n  jitter: true\n  total-timeout:\n  do-not-retry: [NotFound, 404]\n";
    let toml = "[retry]\ninitial_interval = 'PT0.25S'\nbackoff_coefficient = 3.0\nmaximum_attempts = 'Unlimited'\nexpiration = false\njitter = 'full'\ndo_not_retry = ['NotFound', '404']\n";
    let json = r#"{"retry": {"initialInterval": "0.25s", "backoffCoefficient": "3", "maximumAttempts": "none",
        "expiration": "off", "jitter": "FULL", "attemptTimeout": null, "doNotRetry": ["NotFound", 404]}}"#;
    for save in [str::to_owned, |text: &str| text.replace('\n', "\r\n")] {
        assert_eq!(serde_saphyr::from_str::<Config>(&save(yaml)).unwrap(), expected);
        assert_eq!(toml::from_str::<Config>(&save(toml)).unwrap(), expected);
        assert_eq!(serde_json::from_str::<Config>(&save(json)).unwrap(), expected);
    }

    let off = serde_json::from_str(r#"{"jitter": false}"#).ok();
    assert_eq!(off, Some(RetryOptions::builder().jitter(Jitter::None).build()));
    let commented_out = serde_saphyr::from_str::<Config>("retry:\n  # jitter: full\n");
    assert_eq!(commented_out.unwrap().retry, RetryOptions::default());

    let variables = [
        ("INITIAL_INTERVAL", "250ms"),
        ("BACKOFF_COEFFICIENT", "3"),
        ("MAXIMUM_ATTEMPTS", "unlimited"),
        ("EXPIRATION", "off"),
        ("JITTER", "full"),
        ("DO_NOT_RETRY", "NotFound, 404"),
    ];
    let variables =
        variables.map(|(name, value)| (format!("APP__RETRY__{name}"), value.to_owned()));
    for parse in [false, true] {
        let source = config::Environment::with_prefix("APP").separator("__").try_parsing(parse);
        let source = source.source(Some(variables.iter().cloned().collect()));
        let read = config::Config::builder().add_source(source).build().unwrap();
        assert_eq!(read.try_deserialize::<Config>().unwrap(), expected);
    }
}

#[test]
fn bad_options_are_refused_in_any_format() {
    for (key, value, parts) in [
        ("maximum_attemps", "3", &["unknown key `maximum_attemps`"][..]),
        ("maximum_attempts", "0", &["`maximum_attempts`", "1 for no retries", "`unlimited`"]),
        ("max_attempts", "3", &["did you mean `maximum_attempts`?"]),
        ("total_timeout_ms", "3", &["write `total_timeout`, with the unit"]),
        ("maximum_attempts", "true", &["`true`", "`unlimited`"]),
        ("maximum_interval", "\"1s\"", &["`maximum_interval` (1s)", "`initial_interval` (2s)"]),
        ("maximum_interval", "\"off\"", &["`off`", "expected a duration"]),
        ("total_timeout", "0", &["`total_timeout`", "above zero"]),
        ("jitter", "0.5", &["`0.5`", "`equal`"]),
        ("jitter", "1", &["`1`", "`equal`"]),
        ("do_not_retry", "[[\"a\"]]", &["`do_not_retry`", "list of failure types"]),
        ("initialinterval", "\"2s\"", &["twice"]),
    ] {
        let messages = [
            toml::from_str::<RetryOptions>(&format!("initial_interval = '2s'\n{key} = {value}"))
                .unwrap_err()
                .to_string(),
            serde_json::from_str::<RetryOptions>(&format!(
                "{{\"initial_interval\": \"2s\",\n\"{key}\": {value}}}"
            ))
            .unwrap_err()
            .to_string(),
            serde_saphyr::from_str::<RetryOptions>(&format!(
                "initial_interval: 2s\n{key}: {value}"
            ))
            .unwrap_err()
            .to_string(),
        ];
        for message in messages {
            assert_says(&message, parts);
            assert_says(&message, &["line 2"]);
        }
    }
}

#[test]
fn options_stored_by_version_0_1_still_open() {
    let stored = include_str!("stored/options-0.1.json");
    let full = every(90_500)
        .backoff_coefficient(1.5)
        .maximum_interval(secs(48 * 3600))
        .maximum_attempts(5)
        .expiration(secs(3600))
        .total_timeout(secs(600))
        .attempt_timeout(Duration::from_nanos(1001))
        .attempt_timeout_multiplier(2.0)
        .maximum_attempt_timeout(secs(5))
        .jitter(Jitter::Equal)
        .maximum_retry_after(Duration::ZERO)
        .do_not_retry(["NotFound"]);
    let unset = RetryOptions::builder;
    let off = unset().unlimited_attempts().no_expiration().no_total_timeout().no_attempt_timeout();
    let off = off.no_maximum_attempt_timeout().jitter(Jitter::None).also_do_not_retry(["404"]);
    let cleared = unset().jitter(Jitter::Full).clear_do_not_retry();
    let expected = [unset(), full, off, cleared].map(RetryOptions::from);
    assert_eq!(serde_json::from_str::<Vec<RetryOptions>>(stored).unwrap(), expected);
    assert_eq!(
        serde_json::to_value(expected).unwrap(),
        stored.parse::<serde_json::Value>().unwrap()
    );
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
