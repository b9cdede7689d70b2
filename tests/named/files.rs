//! Config files as people save and type them.

use std::fmt::Write;

use method_retry::{Jitter, RetryConfig, RetryOptions};

use crate::support::every;

const CLEAN: &str = "\
\"*\":
  jitter: equal
shop::db:
  maximum_attempts: 3
  budget: breaker
shop::db::Users::get:
  initial_interval: 50ms
  do_not_retry: [Locked]
";

fn read(file: &str) -> RetryConfig {
    RetryConfig::from_yaml(file).unwrap_or_else(|error| panic!("{error}\n{file}"))
}

fn refusal(file: &str) -> String {
    RetryConfig::from_yaml(file).unwrap_err().to_string()
}

#[test]
fn a_file_reads_as_the_builder_would_have_it() {
    let built = RetryConfig::new()
        .set("*", RetryOptions::builder().jitter(Jitter::Equal))
        .set("shop::db", RetryOptions::builder().maximum_attempts(3).no_budget())
        .set("shop::db::Users::get", every(50))
        .set("shop::db::Users::get", RetryOptions::builder().do_not_retry(["Locked"]));
    assert_eq!(read(&CLEAN.replace("breaker", "off")), built);
    assert_ne!(read(CLEAN), read(&CLEAN.replace("breaker", "on")));
}

#[test]
fn untidy_yaml_reads_as_the_clean_file() {
    for file in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        format!("# retries\n---\n{}...\n", CLEAN.replace('\n', "  # why\n\n")),
        format!("{CLEAN}---\n"),
        CLEAN.trim_end().replace("  ", "      ").replace(": ", ":\t"),
        CLEAN.replace("maximum_attempts: 3", "Maximum-Attempts: '3'").replace("breaker", "Breaker"),
        CLEAN.replace("initial_interval: 50ms", "initialInterval: PT0.05S\n  expiration:"),
        CLEAN.replace("do_not_retry: [Locked]", "also_do_not_retry: Locked"),
        CLEAN.replace("shop::db:\n", "' shop::db ':\n"),
        CLEAN.replace("jitter: equal", "<<: { jitter: equal }"),
    ] {
        assert_eq!(read(&file), read(CLEAN), "{file}");
    }
    for (spelling, clean) in [("true", "on"), ("'ON'", "on"), ("false", "off"), ("no", "off")] {
        assert_eq!(
            read(&CLEAN.replace("breaker", spelling)),
            read(&CLEAN.replace("breaker", clean))
        );
    }
    for empty in ["", "# nothing\n", "---\n", "{}"] {
        assert_eq!(read(empty), RetryConfig::new());
    }
}

#[test]
fn toml_and_json_read_as_yaml_does() {
    let toml = "\u{feff}[\"*\"]\r\njitter = 'equal'\r\n['shop::db']\r\nmaximum-attempts = 3\r\nbudget = 'breaker'\r\n\
                ['shop::db::Users::get']\r\ninitial_interval = '50 ms'\r\ndo_not_retry = ['Locked']";
    assert_eq!(toml::from_str::<RetryConfig>(toml).unwrap(), read(CLEAN));
    let json = r#"{"*": {"jitter": "EQUAL"}, "shop::db": {"maximumAttempts": 3.0, "budget": "breaker"},
        "shop::db::Users::get": {"initialInterval": "0.05s", "doNotRetry": ["Locked"], "budget": null}}"#;
    assert_eq!(serde_json::from_str::<RetryConfig>(json).unwrap(), read(CLEAN));
}

#[test]
fn a_mistake_is_named_with_its_selector_and_line() {
    for (file, parts) in [
        (CLEAN.replace("50ms", "50"), &["`shop::db::Users::get`", "needs a unit", "line 7"][..]),
        (CLEAN.replace("budget", "budgte"), &["`shop::db`", "did you mean `budget`", "line 5"]),
        (CLEAN.replace("breaker", "100"), &["`on`, `breaker` or `off`", "line 5"]),
        (
            CLEAN.replace("  maximum_attempts: 3\n  ", "maximum_attempts: 3\n"),
            &["put it under a selector", "line 4"],
        ),
        (CLEAN.replace("\"*\"", "*"), &["in quotes"]),
        (CLEAN.replace("  jitter", "\u{a0}\u{a0}jitter"), &["no-break space"]),
        (format!("{CLEAN}shop::db: {{}}"), &["`shop::db` is given twice", "line 9"]),
        (format!("{CLEAN}---\n{CLEAN}"), &["several documents"]),
        ("- shop".to_owned(), &["a map from selectors"]),
    ] {
        let message = refusal(&file);
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn a_file_past_a_limit_is_refused() {
    assert!(refusal(&"# padding\n".repeat(110_000)).contains("1 MiB"));
    let nested = "[".repeat(100_000) + &"]".repeat(100_000);
    assert!(refusal(&format!("a: {{ do_not_retry: {nested} }}")).contains("64 levels"));
    let mut many = String::new();
    (0..10_000).for_each(|it| writeln!(many, "s{it}: {{}}").unwrap());
    assert!(RetryConfig::from_yaml(&many).is_ok());
    assert!(refusal(&(many + "last: {}")).contains("10000 selectors"));
}
