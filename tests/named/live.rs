//! Calls that are running when the config changes, and calls with options of their own.

use method_retry::{RetryOptions, StopReason, method_retry};
use tokio::time::sleep;

use crate::support::{ApiError, Flaky, ms, secs};
use crate::{Reply, install, start_with};

#[method_retry(
    name = "live::fetch",
    initial_interval_ms = 100,
    backoff_coefficient = 1,
    maximum_attempts = 6
)]
async fn fetch(flaky: &Flaky) -> Reply {
    flaky.call().await
}

#[method_retry(name = "live::open", options = options)]
async fn open(flaky: &Flaky, options: Option<RetryOptions>) -> Reply {
    flaky.call().await
}

/// Runs `call`, and installs `file` after `millis`.
async fn changed_at<T>(millis: u64, file: &str, call: impl Future<Output = T>) -> T {
    let change = async {
        sleep(ms(millis)).await;
        install(file);
    };
    tokio::join!(call, change).0
}

#[tokio::test(start_paused = true)]
async fn a_running_call_follows_from_its_next_failure() {
    let (_turn, flaky) = (start_with("").await, Flaky::always());
    let file = "live: { initial_interval: 1s, maximum_attempts: 4 }";
    changed_at(150, file, fetch(&flaky)).await.unwrap_err();
    assert_eq!(flaky.waits(), [100, 100, 1000]);
}

#[tokio::test(start_paused = true)]
async fn a_timeout_cuts_the_first_attempt_of_a_plain_call() {
    let _turn = start_with("live::fetch: { attempt_timeout: 1s, maximum_attempts: 2 }").await;
    let flaky = Flaky::new(0).taking(secs(60));
    assert!(matches!(fetch(&flaky).await, Err(ApiError::Aborted(_))));
    assert_eq!((flaky.starts(), flaky.elapsed()), (vec![0, 1100], 2100));
}

#[tokio::test(start_paused = true)]
async fn a_timeout_that_arrives_mid_call_cuts_the_later_attempts() {
    for (limit, elapsed) in
        [("attempt_timeout: 1s, maximum_attempts: 2", 6100), ("total_timeout: 2s", 7000)]
    {
        let (_turn, flaky) = (start_with("").await, Flaky::always().taking(secs(5)));
        let result = changed_at(10, &format!("live::fetch: {{ {limit} }}"), fetch(&flaky)).await;
        assert!(matches!(result, Err(ApiError::Aborted(_))), "{result:?}");
        assert_eq!(flaky.elapsed(), elapsed);
    }
}

#[tokio::test(start_paused = true)]
async fn an_attempt_keeps_the_timeout_that_it_began_with() {
    let _turn = start_with("live::fetch: { attempt_timeout: 1s }").await;
    let flaky = Flaky::new(0).taking(secs(5));
    assert_eq!(changed_at(10, "", fetch(&flaky)).await, Ok(2));
    assert_eq!(flaky.starts(), [0, 1100]);
}

#[tokio::test(start_paused = true)]
async fn a_call_whose_options_clash_runs_without_the_config() {
    let capped = RetryOptions::builder().maximum_interval(ms(200)).build();
    for extra in ["", "expiration: 1h"] {
        let file = format!("live: {{ initial_interval: 5s, maximum_attempts: 2, {extra} }}");
        let (_turn, flaky) = (start_with(&file).await, Flaky::new(3));
        let call = fetch(&flaky).with_options(&capped);
        assert_eq!(call.policy().unwrap().initial_interval(), ms(100));
        assert_eq!((call.await.unwrap(), flaky.waits()), (4, vec![100; 3]));
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_that_only_the_config_completes_ends_when_that_is_removed() {
    let (_turn, flaky) =
        (start_with("live::open: { initial_interval: 1s }").await, Flaky::always());
    let error = changed_at(1500, "", open(&flaky, None).detailed()).await.unwrap_err();
    assert_eq!(
        (error.reason(), error.last_error()),
        (StopReason::InvalidOptions, Some(&ApiError::Busy))
    );
    assert_eq!(flaky.starts(), [0, 1000, 3000]);
}

#[tokio::test(start_paused = true)]
async fn a_calls_own_timeout_wins_over_the_configs_from_the_first_attempt() {
    let _turn = start_with("live::fetch: { attempt_timeout: 1s }").await;
    let (flaky, longer) =
        (Flaky::new(0).taking(secs(3)), RetryOptions::builder().attempt_timeout(secs(5)));
    assert_eq!(fetch(&flaky).with_options(&longer.build()).await.unwrap(), 1);
}
