//! Every way to call the library follows the same schedule.

mod support;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use method_retry::{
    FailureClass, RetryBudget, RetryError, RetryOptions, RetryOptionsBuilder, StopReason,
    method_retry, retry, retry_blocking, retry_if, retry_if_blocking, retry_while,
    retry_while_blocking,
};
use support::{ApiError, Flaky, every, ms, secs};

#[method_retry(options = options)]
async fn annotated(flaky: &Flaky, options: &RetryOptions) -> Result<usize, ApiError> {
    flaky.call().await
}

#[method_retry(options = options)]
fn blocking(flaky: &Flaky, options: &RetryOptions) -> Result<usize, ApiError> {
    flaky.hit()
}

#[cfg(feature = "tower")]
async fn layered(flaky: &Flaky, options: &RetryOptions) -> Result<usize, ApiError> {
    use method_retry::tower::{RetryLayer, RetryRequest};
    use tower::{Layer, ServiceExt};

    struct Ping;

    impl RetryRequest<usize> for Ping {
        fn replay(&self) -> Option<Self> {
            Some(Self)
        }
    }
    let service = RetryLayer::new(options.clone()).layer(tower::service_fn(|Ping| flaky.call()));
    service.oneshot(Ping).await.map_err(RetryError::into_inner)
}

type Scenario = (fn() -> RetryOptionsBuilder, usize, ApiError, &'static [u64]);

/// Options, how often the operation fails and how, and the waits in milliseconds. The blocking
/// drivers really sleep, so the waits are short and the time limits far from them.
const SCENARIOS: &[Scenario] = &[
    (|| every(1), 0, ApiError::Busy, &[]),
    (|| every(1), 3, ApiError::Busy, &[1, 2, 4]),
    (
        || every(1).backoff_coefficient(3.0).maximum_interval(ms(4)).maximum_attempts(4),
        9,
        ApiError::Busy,
        &[1, 3, 4],
    ),
    (|| every(0).maximum_attempts(3), 9, ApiError::Busy, &[0, 0]),
    (|| every(1).do_not_retry(["NotFound"]), 9, ApiError::NotFound, &[]),
    (|| every(1), 9, ApiError::Corrupt, &[]),
    (|| every(1), 9, ApiError::CalledOff, &[]),
    (|| every(2), 2, ApiError::Throttled(ms(5)), &[5, 5]),
    (|| every(1), 9, ApiError::Throttled(secs(7200)), &[]),
    (
        || every(1).backoff_coefficient(1e6).maximum_interval(secs(999)).total_timeout(secs(60)),
        9,
        ApiError::Busy,
        &[1],
    ),
    (|| every(1).budget(RetryBudget::with_refill(2, 0).fail_fast()), 9, ApiError::Busy, &[1, 2]),
];

#[tokio::test(start_paused = true)]
async fn one_table_gives_one_schedule() {
    for (options, failures, error, waits) in SCENARIOS {
        for driver in ["async", "blocking", "closure", "blocking closure", "layer"] {
            let seen = Arc::new(Mutex::new(Vec::new()));
            let sink = seen.clone();
            let options =
                options().on_retry(move |it| sink.lock().unwrap().push(it.wait())).build();
            let flaky = Flaky::new(*failures).with(error.clone());
            let result = match driver {
                "async" => annotated(&flaky, &options).await,
                "blocking" => blocking(&flaky, &options),
                "closure" => retry(&options, || flaky.call()).await.map_err(RetryError::into_inner),
                "blocking closure" => {
                    retry_blocking(&options, || flaky.hit()).map_err(RetryError::into_inner)
                }
                #[cfg(feature = "tower")]
                "layer" => layered(&flaky, &options).await,
                _ => continue,
            };
            let context = format!("{driver} with {options:?}");
            let waits: Vec<_> = waits.iter().copied().map(ms).collect();
            let expected =
                if waits.len() == *failures { Ok(failures + 1) } else { Err(error.clone()) };
            assert_eq!((result, flaky.attempts()), (expected, waits.len() + 1), "{context}");
            assert_eq!(*seen.lock().unwrap(), waits, "{context}");
            if !driver.starts_with("blocking") {
                assert_eq!(
                    flaky.waits(),
                    waits.iter().map(Duration::as_millis).collect::<Vec<_>>(),
                    "{context}"
                );
            }
        }
    }
}

#[test]
fn a_blocking_call_really_waits() {
    let flaky = Flaky::new(2);
    blocking(&flaky, &every(10).build()).unwrap();
    assert!(flaky.elapsed() >= 30);
}

#[tokio::test(start_paused = true)]
async fn a_classifier_takes_any_error() {
    let options = every(1).maximum_attempts(3).build();
    let (flaky, mut attempts) = (Flaky::always(), 0);
    let text = || async { flaky.call().await.map_err(|error| error.to_string()) };
    let error = retry_if(&options, text, |_| FailureClass::RetryAfter(ms(50))).await.unwrap_err();
    assert_eq!((error.into_last_error(), flaky.waits()), (Some("busy".into()), vec![50, 50]));

    let count = || {
        attempts += 1;
        Err::<(), _>(attempts)
    };
    let error = retry_if_blocking(&options, count, |&attempt| attempt < 2).unwrap_err();
    assert_eq!((error.reason(), error.attempts()), (StopReason::NonRetryable, 2));

    let names = every(1).maximum_attempts(3).do_not_retry(["String"]).build();
    assert_eq!(retry_if(&names, text, |_| true).await.unwrap_err().attempts(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_closure_can_poll_and_be_spawned() {
    let flaky = Arc::new(Flaky::new(1));
    let operation = move || {
        let flaky = flaky.clone();
        async move { flaky.call().await }
    };
    let call = retry_while(&every(1).build(), operation, |&count| count < 4);
    assert_eq!(tokio::spawn(call).await.unwrap().unwrap(), 4);

    let (flaky, options) = (Flaky::new(0), every(0).maximum_attempts(3).build());
    assert_eq!(retry_while_blocking(&options, || flaky.hit(), |_| true).unwrap(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_closure_is_dropped_when_its_call_ends() {
    let flaky = Arc::new(Flaky::new(1));
    let held = flaky.clone();
    let mut call = std::pin::pin!(retry(&every(1).build(), move || std::future::ready(held.hit())));
    call.as_mut().await.unwrap();
    assert_eq!(Arc::strong_count(&flaky), 1);
}

#[test]
fn options_are_equal_only_with_the_same_hook_and_budget() {
    let budget = RetryBudget::default();
    let hooked = || every(1).budget(budget.clone()).on_retry(|_| ());
    let options = hooked().build();
    assert_eq!(options, options.to_builder().build());
    assert_ne!(options, hooked().build());
    assert_eq!(hooked().validate_build_with_defaults().unwrap().budget(), Some(&budget));
}
