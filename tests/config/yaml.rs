//! Finding the `retry:` section in a whole YAML file.

use method_retry::RetrySettings;

use crate::assert_says;
use crate::support::{ms, secs};

const CONNECTOR: &str = include_str!("../../examples/connector.yml");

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
fn a_file_without_one_usable_section_is_refused_and_not_quoted() {
    let nested =
        |depth| format!("retry: {{}}\nother: {}{}\n", "[".repeat(depth), "]".repeat(depth));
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
    ] {
        let message = RetrySettings::from_yaml(file).unwrap_err().to_string();
        assert_says(&message, parts);
        assert!(!message.contains("hunter2"), "{message}");
    }
}

#[test]
fn other_sections_may_use_anchors_freely() {
    let start = "retry: {max-attempts: 3}\nbase: &base {size: 1}\njobs:\n";
    for (job, times) in [
        ("- *base\n", 150),
        ("- *base\n", 50_001),
        ("- <<: *base\n", 10_001),
        ("- &own 1\n", 50_001),
        ("---\nkind: other\n", 1100),
    ] {
        let read = RetrySettings::from_yaml(&(start.to_owned() + &job.repeat(times)));
        assert_eq!(read.map(|it| it.max_attempts), Ok(3), "{job}");
    }
}

#[test]
fn an_alias_bomb_is_refused_with_the_limit() {
    let doubling = |pair: fn(u32) -> String| {
        (1..30).fold("a0: &a0 {x: 1}\n".to_owned(), |file, n| {
            format!("{file}a{n}: &a{n} {}\n", pair(n - 1))
        })
    };
    for bomb in [
        doubling(|n| format!("[*a{n}, *a{n}]")),
        doubling(|n| format!("{{<<: [*a{n}, *a{n}]}}")),
        format!("a: &a [{}]\nb: [{}]\n", "x,".repeat(2000), "*a,".repeat(2000)),
        format!("a: &a {}\nb: [{}]\n", "x".repeat(100_000), "*a,".repeat(2000)),
    ] {
        let error = RetrySettings::from_yaml(&format!("retry: {{}}\n{bomb}")).unwrap_err();
        assert_says(&error.to_string(), &["aliases", "1000000 YAML events", "64 MiB"]);
    }
}
