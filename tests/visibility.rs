//! Hooks, events and counters.

mod support;

use std::sync::{Arc, Mutex};

use method_retry::{RetryOptions, method_retry, retry_if};
use support::{ApiError, Flaky, every, ms, secs};

type Seen = (u32, u128, String, Option<ApiError>);

#[method_retry(
    initial_interval_ms = 10,
    maximum_attempts = 3,
    retry_while = |&attempts| attempts == 2,
    on_retry = |it| seen.lock().unwrap().push((it.attempt(), it.wait().as_millis(), it.failure_type().into(), it.error().cloned())),
)]
async fn fetch(flaky: &Flaky, seen: &Mutex<Vec<Seen>>) -> Result<usize, ApiError> {
    flaky.call().await
}

#[tokio::test(start_paused = true)]
async fn the_hook_of_the_attribute_sees_each_retry_and_nothing_else() {
    let seen = Mutex::default();
    assert!(fetch(&Flaky::new(0), &seen).policy().unwrap().has_on_retry());
    fetch(&Flaky::new(0), &seen).await.unwrap();
    fetch(&Flaky::new(1), &seen).await.unwrap();
    let timeout = every(5).attempt_timeout(ms(1)).maximum_attempts(2).build();
    fetch(&Flaky::new(0).taking(secs(1)), &seen).with_options(&timeout).await.unwrap_err();
    let expected = [
        (1, 10, "Busy".into(), Some(ApiError::Busy)),
        (2, 20, "NotReady".into(), None),
        (1, 5, "TimedOut".into(), None),
    ];
    assert_eq!(seen.into_inner().unwrap(), expected);
}

#[tokio::test(start_paused = true)]
async fn the_hook_of_the_options_sees_any_error() {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let sink = lines.clone();
    let options = every(7).maximum_attempts(2).on_retry(move |it| {
        let line = format!("{} {} {}", it.function(), it.failure_type(), it.error().unwrap());
        sink.lock().unwrap().push(line);
    });
    let (options, seen) = (options.build().merge(&RetryOptions::default()), Mutex::default());
    fetch(&Flaky::always(), &seen).with_options(&options).await.unwrap_err();
    retry_if(&options, || async { Err::<(), _>(42) }, |_| true).await.unwrap_err();
    assert_eq!(seen.into_inner().unwrap().len(), 1);
    let closure = "visibility::the_hook_of_the_options_sees_any_error i32 42";
    assert_eq!(*lines.lock().unwrap(), ["visibility::fetch Busy busy", closure]);
}

/// A first success, a call that gives up, and one with invalid options.
#[cfg(any(feature = "tracing", feature = "metrics"))]
fn three_calls() {
    use method_retry::ApplicationFailure;

    #[method_retry(initial_interval_ms = 1, maximum_attempts = 3, options = options, map_aborted = |_| ApplicationFailure::new("", ""))]
    fn login(password: &str, options: Option<RetryOptions>) -> Result<(), ApplicationFailure> {
        match password {
            "" => Ok(()),
            _ => Err(ApplicationFailure::new("Denied\nforged", password).with_details(password)),
        }
    }
    login("", None).unwrap();
    login("hunter2", None).unwrap_err();
    login("", Some(every(1).backoff_coefficient(0.0).build())).unwrap_err();
}

#[cfg(feature = "tracing")]
#[test]
fn events_report_each_retry_and_give_up_without_payloads() {
    #[derive(Debug)]
    struct Counter {
        n: u8,
    }

    impl Counter {
        /// Its `self` is renamed, which must not show in the names of the fields.
        #[method_retry(initial_interval_ms = 1)]
        fn log(&mut self) -> Result<(), ()> {
            let _span = tracing::info_span!("s", self.n).entered();
            tracing::info!(self.n, ?self, self.n = self.n + 1, "{}", self.n);
            Ok(())
        }
    }

    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("events-{}.log", std::process::id()));
    let subscriber =
        tracing_subscriber::fmt().without_time().with_writer(std::fs::File::create(&path).unwrap());
    // A global subscriber, because a scoped one races with other threads over callsite interest.
    subscriber.init();
    tracing::info_span!("mine").in_scope(three_calls);
    Counter { n: 1 }.log().unwrap();
    let log = std::fs::read_to_string(&path).unwrap();
    let ours: Vec<_> = log.lines().filter_map(|line| line.trim().split_once(" mine: ")).collect();
    let function = r#"function="visibility::three_calls::login""#;
    let retrying = |n: u32| {
        format!(
            r#"method_retry: retrying {function} attempt={n} wait={n}ms failure_type="Denied\nforged""#
        )
    };
    let giving_up = |rest: &str| format!("method_retry: giving up {function} {rest}");
    let expected = [
        ("INFO", &*retrying(1)),
        ("INFO", &*retrying(2)),
        (
            "WARN",
            &*giving_up(r#"attempt=3 failure_type="Denied\nforged" reason="MaximumAttempts""#),
        ),
        ("WARN", &*giving_up(r#"attempt=0 failure_type="InvalidOptions" reason="InvalidOptions""#)),
    ];
    assert_eq!(ours, expected);
    let fields = "s{self.n=1}: visibility: 1 self.n=1 self=Counter { n: 1 } self.n=2";
    assert!(log.contains(fields), "{log}");
}

#[cfg(feature = "metrics")]
#[test]
fn counters_count_the_same() {
    use metrics_util::debugging::{DebugValue, DebuggingRecorder};

    let recorder = DebuggingRecorder::new();
    metrics::with_local_recorder(&recorder, three_calls);
    let counters = recorder.snapshotter().snapshot().into_vec();
    let counters = counters.into_iter().map(|(key, _, _, value)| {
        let labels = key.key().labels().map(|it| format!(" {}={}", it.key(), it.value()));
        (labels.fold(key.key().name().to_owned(), |line, label| line + &label), value)
    });
    let counter = |name: &str, rest: &str, count| {
        let line = format!(
            "method_retry_{name}_total function=visibility::three_calls::login failure_type={rest}"
        );
        (line, DebugValue::Counter(count))
    };
    let expected = [
        counter("retries", "Denied\nforged", 2),
        counter("give_ups", "Denied\nforged reason=MaximumAttempts", 1),
        counter("give_ups", "InvalidOptions reason=InvalidOptions", 1),
    ];
    assert_eq!(counters.collect::<Vec<_>>(), expected);
}
