//! Partial overrides, in any format.

use std::time::Duration;

use method_retry::{Jitter, RetryOptions};
use serde::{Deserialize, Serialize};

use crate::assert_says;
use crate::support::{every, secs};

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
    let json = r#"{"retry": {"initialInterval": "0.25s", "backoffCoefficient": "3", "maximumAttempts": "unlimited",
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
fn a_blank_value_is_unset_and_only_brackets_make_a_list_empty() {
    let read = |json: &str| serde_json::from_str::<RetryOptions>(json).unwrap();
    for key in ["do_not_retry", "also_do_not_retry", "retry_only", "maximum_attempts", "jitter"] {
        for blank in ["", " "] {
            assert_eq!(read(&format!(r#"{{"{key}": "{blank}"}}"#)), RetryOptions::default());
        }
    }
    assert_eq!(
        read(r#"{"do_not_retry": []}"#),
        RetryOptions::builder().clear_do_not_retry().build()
    );
}

#[test]
fn retry_only_is_read_and_written() {
    let unset = RetryOptions::builder;
    for (json, options) in [
        (r#"{"retry_only":["403","Busy"]}"#, unset().retry_only(["403", "Busy"])),
        (r#"{"retry_only":[]}"#, unset().retry_only([""; 0])),
        (r#"{"retry_only":"off"}"#, unset().no_retry_only()),
    ] {
        assert_eq!(serde_json::from_str::<RetryOptions>(json).unwrap(), options.clone().build());
        assert_eq!(serde_json::to_string(&options.build()).unwrap(), json);
    }
}

#[test]
fn bad_options_are_refused_in_any_format() {
    for (key, value, parts) in [
        ("maximum_attemps", "3", &["unknown key `maximum_attemps`"][..]),
        ("maximum_attempts", "0", &["`maximum_attempts`", "`1` for no retries", "`unlimited`"]),
        ("maximum_attempts", "false", &["`1` for no retries", "`unlimited`"]),
        ("maximum_attempts", "\"none\"", &["`1` for no retries", "`unlimited`"]),
        ("maximum_attempts", "\"No\"", &["`1` for no retries", "`unlimited`"]),
        ("maximum_attempts", "\"off\"", &["`1` for no retries", "`unlimited`"]),
        ("do_not_retry", "\" , \"", &["list of failure types"]),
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
    let stored = include_str!("../stored/options-0.1.json");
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
