//! What the log and the counters show of recoveries, ordinary errors and outages.

#![cfg(all(feature = "config", feature = "metrics", feature = "tracing"))]

mod support;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::sync::Mutex;

use method_retry::{RetryBudget, RetryConfig, RetryOptions, method_retry};
use metrics_util::debugging::{DebugValue, DebuggingRecorder};
use support::{ApiError, Flaky, every, ms, secs};

#[method_retry(name = "fetch", initial_interval_ms = 1, maximum_attempts = 3, budget = budget, do_not_retry = [ApiError::NotFound])]
async fn fetch(flaky: &Flaky, budget: Option<&RetryBudget>) -> Result<usize, ApiError> {
    flaky.call().await
}

/// The lines that `calls` log, without those for each retry, and the counters by name.
fn watch(calls: impl Future<Output = ()>) -> (Vec<String>, BTreeMap<String, u64>) {
    // Scoped subscribers race over which callsites are enabled.
    static TURN: Mutex<()> = Mutex::new(());

    let _turn = TURN.lock();
    let path = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("incidents-{}.log", std::process::id()));
    let log = tracing_subscriber::fmt()
        .without_time()
        .with_target(false)
        .with_max_level(tracing::Level::DEBUG);
    let log = log.with_writer(File::create(&path).unwrap()).finish();
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    let recorder = DebuggingRecorder::new();
    tracing::subscriber::with_default(log, || {
        metrics::with_local_recorder(&recorder, || runtime.unwrap().block_on(calls));
    });
    let mut counters = BTreeMap::new();
    for (key, _, _, value) in recorder.snapshotter().snapshot().into_vec() {
        let DebugValue::Counter(count) = value else { unreachable!() };
        *counters.entry(key.key().name().to_owned()).or_default() += count;
    }
    let log = fs::read_to_string(path).unwrap();
    let lines =
        log.lines().filter(|line| !line.contains("retrying")).map(|it| it.trim().to_owned());
    (lines.collect(), counters)
}

fn containing<'a>(lines: &'a [String], part: &str) -> Vec<&'a str> {
    lines.iter().map(String::as_str).filter(|line| line.contains(part)).collect()
}

#[test]
fn a_recovery_is_told_and_an_ordinary_error_is_no_warning() {
    let (lines, counters) = watch(async {
        fetch(&Flaky::new(0), None).await.unwrap();
        fetch(&Flaky::new(2), None).await.unwrap();
        fetch(&Flaky::always().with(ApiError::NotFound), None).await.unwrap_err();
        fetch(&Flaky::always(), None)
            .with_options(&every(1).maximum_attempts(1).build())
            .await
            .unwrap_err();
    });
    let expected = [
        r#"INFO recovered function="fetch" attempt=3"#,
        r#"DEBUG giving up function="fetch" attempt=1 failure_type="NotFound" reason="NonRetryable""#,
        r#"WARN giving up function="fetch" attempt=1 failure_type="Busy" reason="MaximumAttempts""#,
    ];
    assert_eq!(lines, expected);
    assert_eq!(counters["method_retry_recoveries_total"], 1);
    assert_eq!(counters["method_retry_give_ups_total"], 2);
}

#[test]
fn skipped_turns_are_counted_and_logged_in_sum() {
    #[method_retry(name = "starved", initial_interval_ms = 100, backoff_coefficient = 1, maximum_attempts = 151, budget = budget)]
    async fn starved(budget: &RetryBudget) -> Result<(), ApiError> {
        Err(ApiError::Busy)
    }

    let (lines, counters) = watch(async {
        starved(&RetryBudget::with_refill(0, 0)).await.unwrap_err();
    });
    let summary =
        |turns| format!(r#"WARN the budget is skipping turns function="starved" turns={turns}"#);
    assert_eq!(containing(&lines, "skipping"), [summary(1), summary(100)]);
    assert_eq!(counters["method_retry_skipped_turns_total"], 150);
}

#[test]
fn a_flapping_breaker_is_logged_once_and_its_last_state_is_told() {
    let (lines, counters) = watch(async {
        let (budget, once) =
            (RetryBudget::default().with_breaker(), every(1).maximum_attempts(1).build());
        let call =
            async |flaky: Flaky| fetch(&flaky, Some(&budget)).with_options(&once).await.is_ok();
        for round in 0..4 {
            if round > 0 {
                tokio::time::sleep(secs(2)).await;
                assert!(call(Flaky::new(0)).await);
            }
            while !budget.is_shut() {
                call(Flaky::always()).await;
            }
        }
        tokio::time::sleep(secs(10)).await;
        call(Flaky::always()).await;
    });
    let shut = r#"WARN the breaker has shut budget="fetch""#;
    assert_eq!(
        containing(&lines, "breaker"),
        [shut, r#"INFO the breaker has reopened budget="fetch""#, shut]
    );
    assert_eq!(counters["method_retry_breaker_changes_total"], 7);
}

#[test]
fn a_call_that_only_waited_for_the_breaker_has_not_recovered() {
    let (lines, counters) = watch(async {
        let (budget, once) =
            (RetryBudget::default().with_breaker(), every(1).maximum_attempts(1).build());
        while !budget.is_shut() {
            fetch(&Flaky::always(), Some(&budget)).with_options(&once).await.unwrap_err();
        }
        let (flaky, patient) = (Flaky::new(0), every(600).build());
        fetch(&flaky, Some(&budget)).with_options(&patient).await.unwrap();
        assert_eq!(flaky.starts(), [600]);
    });
    assert_eq!(containing(&lines, "recovered"), [""; 0]);
    assert!(!counters.contains_key("method_retry_recoveries_total"));
}

#[test]
fn a_clash_with_the_config_is_an_error_once_for_each_install() {
    let (lines, _) = watch(async {
        let capped = RetryOptions::builder().maximum_interval(ms(5)).build();
        for _ in 0..2 {
            RetryConfig::new().set("fetch", every(50)).install().unwrap();
            for _ in 0..3 {
                fetch(&Flaky::new(2), None).with_options(&capped).await.unwrap();
            }
        }
        RetryConfig::new().install().unwrap();
    });
    let errors = containing(&lines, "ERROR");
    assert_eq!(errors.len(), 2);
    assert!(errors[0].contains("initial_interval is 50ms (config `fetch`)"), "{errors:?}");
}

#[cfg(feature = "tower")]
#[test]
fn a_response_that_the_layer_does_not_retry_is_no_give_up() {
    use tower::{Layer, ServiceExt};

    let (lines, counters) = watch(async {
        let service = tower::service_fn(|_| async {
            Ok::<_, ApiError>(http::Response::builder().status(404).body(()).unwrap())
        });
        let layered = method_retry::tower::RetryLayer::new(every(1).build()).layer(service);
        assert_eq!(layered.oneshot(http::Request::new(())).await.unwrap().status(), 404);
    });
    assert_eq!((lines, counters), (Vec::new(), BTreeMap::new()));
}
