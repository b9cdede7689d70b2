//! The cases recorded from Temporal, Cadence and gax, run under a paused clock.

mod annotations;

use std::cell::RefCell;
use std::time::Duration;

use method_retry::{Failure, RetryOptions, RetryOptionsBuilder, StopReason};
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};

#[derive(Clone, Copy, Debug, Failure, serde::Deserialize)]
enum Kind {
    Auth,
    Busy,
    Invalid,
}

/// Attempts that all fail in the same way.
struct Script {
    kind: Kind,
    takes: u64,
    began: Instant,
    starts: RefCell<Vec<u64>>,
}

impl Script {
    fn new(case: &Value) -> Self {
        Self {
            kind: serde_json::from_value(case["fails_with"].clone()).unwrap_or(Kind::Busy),
            takes: case["attempt_takes_ms"].as_u64().unwrap(),
            began: Instant::now(),
            starts: RefCell::default(),
        }
    }

    fn now(&self) -> u64 {
        self.began.elapsed().as_millis().try_into().unwrap()
    }

    async fn attempt(&self) -> Result<(), Kind> {
        self.starts.borrow_mut().push(self.now());
        sleep(Duration::from_millis(self.takes)).await;
        Err(self.kind)
    }
}

fn cases(lines: &str, count: usize) -> Vec<Value> {
    let cases: Vec<_> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(cases.len(), count);
    cases
}

fn set(builder: RetryOptionsBuilder, (key, value): (&String, &Value)) -> RetryOptionsBuilder {
    let millis = || Duration::from_millis(value.as_u64().unwrap());
    match &**key {
        "initial_interval_ms" => builder.initial_interval(millis()),
        "maximum_interval_ms" => builder.maximum_interval(millis()),
        "expiration_ms" => builder.expiration(millis()),
        "backoff_coefficient" => builder.backoff_coefficient(value.as_f64().unwrap()),
        "maximum_attempts" => builder.maximum_attempts(value.as_u64().unwrap().try_into().unwrap()),
        "do_not_retry" => {
            builder.do_not_retry(value.as_array().unwrap().iter().filter_map(Value::as_str))
        }
        other => panic!("unknown option {other}"),
    }
}

#[tokio::test(start_paused = true)]
async fn temporal_and_cadence_merges() {
    let squeeze = |text: &str| text.replace(char::is_whitespace, "");
    for case in cases(include_str!("merge.jsonl"), 120) {
        let keys = case["annotation"].as_object().unwrap().iter();
        let mut keys: Vec<_> = keys.map(|(key, value)| format!("{key} = {value}")).collect();
        keys.sort();
        let annotation = keys.join(", ");
        let (_, start) = (annotations::ANNOTATED.iter())
            .find(|(text, _)| squeeze(text) == squeeze(&annotation))
            .unwrap_or_else(|| panic!("add ({annotation}) to annotations.rs"));
        let options = case["options"].as_object().into_iter().flatten();
        let options = options.fold(RetryOptions::builder(), set).build();

        let (script, expect) = (Script::new(&case), &case["expect"]);
        if expect["invalid"].is_string() {
            let error = start(&script, &options).await.unwrap_err();
            assert_eq!(error.invalid_options().unwrap().field(), "maximum_interval", "{case}");
            assert!(script.starts.borrow().is_empty(), "{case}");
            continue;
        }
        let delays: Vec<u64> = serde_json::from_value(expect["delays_ms"].clone()).unwrap();
        let listed = delays.iter().map(|delay| delay + script.takes).sum::<u64>() + script.takes;
        let ended = timeout(Duration::from_millis(listed + 1), start(&script, &options)).await;
        let starts = script.starts.borrow();
        let waits: Vec<_> = starts.windows(2).map(|it| it[1] - it[0] - script.takes).collect();
        assert_eq!(waits, delays, "{case}");
        assert_eq!(expect["gives_up"], ended.is_ok(), "{case}");
        if let Ok(result) = ended {
            assert_ne!(result.unwrap_err().reason(), StopReason::InvalidOptions, "{case}");
        }
    }
}

#[cfg(feature = "yaml")]
#[tokio::test(start_paused = true)]
async fn gax_settings() {
    use method_retry::{RetrySettings, method_retry};

    #[method_retry(initial_interval_secs = 7, expiration_ms = 1, attempt_timeout_ms = 1, map_aborted = |_| Kind::Busy)]
    async fn run(script: &Script) -> Result<(), Kind> {
        script.attempt().await
    }

    for case in cases(include_str!("gax.jsonl"), 100) {
        let file =
            serde_saphyr::to_string(&serde_json::json!({ "retry": case["settings"] })).unwrap();
        let (settings, expect) = (RetrySettings::from_yaml(&file), &case["expect"]);
        assert_eq!(settings.clone().ok(), serde_json::from_value(case["settings"].clone()).ok());
        if let Some(rule) = expect["invalid"].as_str() {
            let error = settings.unwrap_err().to_string();
            assert!(rule.split(" < ").all(|key| error.contains(key)), "{error} for {case}");
            continue;
        }
        let script = Script::new(&case);
        let error = run(&script).with_options(&settings.unwrap().into()).await.unwrap_err();
        assert_eq!(expect["attempts_start_ms"], Value::from(script.starts.take()), "{case}");
        assert_eq!(expect["ends_ms"], script.now(), "{case}");
        assert_eq!(
            expect["last_attempt_timed_out"],
            error.reason() == StopReason::TimedOut,
            "{case}"
        );
    }
}
