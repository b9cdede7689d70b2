//! Reading a service config.

use method_retry::grpc::{ServiceConfig, ServiceConfigError};
use method_retry::{RetryOptions, RetryPolicy};
use serde_json::{Value, json};

use crate::client::{SERVICE, config, retrying, with};
use crate::support::{every, ms, secs};

fn read(config: &Value) -> Result<ServiceConfig, ServiceConfigError> {
    ServiceConfig::from_json(&config.to_string())
}

fn options(config: &Value) -> RetryOptions {
    read(config).unwrap().options(SERVICE, "Check").unwrap()
}

fn policy(config: &Value) -> RetryPolicy {
    options(config).to_builder().validate_build_with_defaults().unwrap()
}

#[test]
fn an_entry_becomes_options() {
    let expected = (every(100).maximum_interval(secs(1)).backoff_coefficient(2.0))
        .maximum_attempts(4)
        .total_timeout(ms(2500))
        .retry_only(["Unavailable"]);
    assert_eq!(options(&config(json!({ "timeout": "2.5s" }))), expected.build());
}

#[test]
fn the_method_wins_over_its_service_and_the_first_entry_over_a_later_one() {
    let config = read(&json!({ "methodConfig": [
        { "name": [{}], "timeout": "1s" },
        { "name": [{ "service": "a.A", "method": "" }], "timeout": "2s" },
        { "name": [{ "service": "a.A", "method": "Get" }, { "service": "b.B", "method": "Get" }], "timeout": "3s" },
        { "name": [{ "service": "a.A", "method": "Get" }, { "service": null }], "timeout": "4s" },
        { "timeout": "5s" },
    ] }));
    let config = config.unwrap();
    for (service, method, timeout) in [
        ("a.A", "Get", 3),
        ("a.A", "Put", 2),
        ("b.B", "Get", 3),
        ("b.B", "Put", 1),
        ("c.C", "Get", 1),
    ] {
        let options = config.options(service, method).unwrap().to_builder();
        let policy = options.validate_build_with_defaults().unwrap();
        assert_eq!(
            (policy.total_timeout(), policy.maximum_attempts()),
            (Some(secs(timeout)), Some(1))
        );
    }
}

#[test]
fn codes_are_names_in_any_case_or_numbers() {
    let codes = json!({ "retryableStatusCodes": ["DEADLINE_EXCEEDED", "unavailable", 8, 16] });
    assert_eq!(
        policy(&retrying(codes)).retry_only().unwrap(),
        ["DeadlineExceeded", "Unavailable", "ResourceExhausted", "Unauthenticated"]
    );
}

#[test]
fn values_at_the_edges_give_a_valid_policy() {
    let of = |changes| policy(&retrying(changes));
    assert_eq!(of(json!({ "maxAttempts": null })).maximum_attempts(), None);
    assert_eq!(of(json!({ "maxAttempts": 1e30 })).maximum_attempts(), Some(5));
    assert_eq!(of(json!({ "maxAttempts": "3" })).maximum_attempts(), Some(3));
    assert_eq!(of(json!({ "retryableStatusCodes": null })).retry_only(), Some(&[][..]));
    assert_eq!(of(json!({ "initialBackoff": ".000000001s" })).initial_interval().as_nanos(), 1);
    assert_eq!(of(json!({ "initialBackoff": "9s" })).schedule().collect::<Vec<_>>(), [secs(1); 3]);
    assert_eq!(
        of(json!({ "backoffMultiplier": 0.5 })).schedule().collect::<Vec<_>>(),
        [ms(100); 3]
    );
    assert_eq!(policy(&config(json!({ "timeout": "0s" }))).total_timeout(), None);
}

#[test]
fn unknown_keys_and_a_byte_order_mark_change_nothing() {
    let plain = options(&config(json!({})));
    let odd = with(retrying(json!({ "future": [1] })), json!({ "loadBalancingConfig": [{}] }));
    let text = format!("\u{feff}{odd:#}\n").replace('\n', "\r\n");
    assert_eq!(ServiceConfig::from_json(&text).unwrap().options(SERVICE, "Check"), Some(plain));
}

#[test]
fn a_bad_value_gives_its_path() {
    let refuses = |config: Value, path: &str, words: &str| {
        let error = read(&config).unwrap_err();
        assert_eq!(error.path(), path);
        assert!(error.to_string().contains(words) && error.to_string().contains(path), "{error}");
    };
    for (key, values, words) in [
        ("maxAttempts", json!([1, 0, -2, 2.5, true, "many"]), "at least 2"),
        ("initialBackoff", json!(["0s", "-1s", "100ms", 1, "1", "s", ".s", "1e3s"]), "seconds"),
        ("maxBackoff", json!(["0.0000000001s", "315576000001s", "1,5s"]), "seconds"),
        ("backoffMultiplier", json!([0, -1, "NaN", "inf"]), "above zero"),
        ("retryableStatusCodes", json!(["UNAVAILABLE"]), "sequence"),
    ] {
        for value in values.as_array().unwrap() {
            refuses(
                retrying(json!({ key: value })),
                &format!("methodConfig[0].retryPolicy.{key}"),
                words,
            );
        }
    }
    for code in [json!("UNAVAILIBLE"), json!(17), json!(-1), json!(null)] {
        let path = "methodConfig[0].retryPolicy.retryableStatusCodes[1]";
        refuses(retrying(json!({ "retryableStatusCodes": [14, code] })), path, "status code");
    }
    refuses(retrying(json!({ "maxBackoff": null })), "methodConfig[0].retryPolicy", "`maxBackoff`");
    refuses(config(json!({ "timeout": 30 })), "methodConfig[0].timeout", "\"30s\"");
    refuses(
        config(json!({ "name": [{}, { "method": "Get" }] })),
        "methodConfig[0].name[1]",
        "service",
    );
    refuses(
        config(json!({ "hedgingPolicy": { "maxAttempts": 2 } })),
        "methodConfig[0]",
        "not both",
    );

    let hedging = |policy| config(json!({ "retryPolicy": null, "hedgingPolicy": policy }));
    read(&hedging(json!({ "maxAttempts": 9, "hedgingDelay": "0s", "nonFatalStatusCodes": [14] })))
        .unwrap();
    refuses(hedging(json!({})), "methodConfig[0].hedgingPolicy", "`maxAttempts`");
    let path = "methodConfig[0].hedgingPolicy.hedgingDelay";
    refuses(hedging(json!({ "maxAttempts": 2, "hedgingDelay": "1m" })), path, "seconds");

    let throttling =
        |most, ratio| json!({ "retryThrottling": { "maxTokens": most, "tokenRatio": ratio } });
    refuses(throttling(0, 0.1), "retryThrottling.maxTokens", "1000");
    refuses(throttling(1001, 0.1), "retryThrottling.maxTokens", "1000");
    refuses(throttling(10, 0.0001), "retryThrottling.tokenRatio", "0.001");
}

#[test]
fn text_that_is_no_config_is_refused() {
    let deep = format!(r#"{{"methodConfig":[{{"timeout":{}"#, "[".repeat(100_000));
    for (text, words) in [
        ("", "EOF"),
        ("null", "expected an object"),
        ("{} {}", "trailing characters"),
        ("{\n\"methodConfig\": [],}", "line 2"),
        (r#"{"methodConfig":[],"methodConfig":[]}"#, "duplicate field"),
        (&deep, "recursion limit"),
        (&format!("{{{}}}", " ".repeat(4 << 20)), "limit of 4 MiB"),
    ] {
        let error = ServiceConfig::from_json(text).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
