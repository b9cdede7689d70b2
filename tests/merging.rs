//! How the layers of a policy merge, and what an invalid merge does.

mod support;

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use method_retry::{
    Aborted, Jitter, PolicyLayer, RetryOptions, RetryOptionsBuilder, StopReason, method_retry,
};
use support::{ApiError, Flaky, every, ms, secs};

#[method_retry(initial_interval_secs = 1, backoff_coefficient = 3, maximum_attempts = 4, options = options)]
async fn layered(flaky: &Flaky, options: Option<&RetryOptions>) -> Result<usize, ApiError> {
    flaky.call().await
}

async fn waits(options: RetryOptionsBuilder, overrides: RetryOptionsBuilder) -> Vec<u128> {
    let (flaky, options) = (Flaky::new(6), options.build());
    _ = layered(&flaky, Some(&options)).with_options(&overrides.build()).await;
    flaky.waits()
}

fn unset() -> RetryOptionsBuilder {
    RetryOptions::builder()
}

#[tokio::test(start_paused = true)]
async fn each_field_merges_alone_and_the_highest_layer_wins() {
    assert_eq!(waits(unset(), unset()).await, [1000, 3000, 9000]);
    assert_eq!(waits(every(10), unset().maximum_attempts(3)).await, [10, 30]);
    assert_eq!(waits(every(10), every(20)).await, [20, 60, 180]);
    // A set field wins even when it equals the default.
    assert_eq!(waits(unset(), unset().backoff_coefficient(2.0)).await, [1000, 2000, 4000]);
    assert_eq!(waits(unset().maximum_attempts(2), unset().maximum_attempts(0)).await, [1000]);
}

#[tokio::test(start_paused = true)]
async fn the_default_cap_follows_the_merged_initial_interval() {
    let waits = waits(unset().unlimited_attempts(), every(10)).await;
    assert_eq!(waits, [10, 30, 90, 270, 810, 1000]);
}

#[tokio::test(start_paused = true)]
async fn every_limit_can_be_switched_off_from_above() {
    let limits = || every(10).expiration(ms(1)).total_timeout(ms(1)).attempt_timeout(ms(1));
    let off = unset().no_expiration().no_total_timeout().no_attempt_timeout();
    assert_eq!(waits(limits(), unset()).await, []);
    assert_eq!(waits(limits().jitter(Jitter::Full), off.jitter(Jitter::None)).await, [10, 30, 90]);
}

#[tokio::test(start_paused = true)]
async fn a_second_override_merges_above_the_first() {
    let flaky = Flaky::always();
    let call = layered(&flaky, None).with_options(&every(5).maximum_attempts(3).build());
    call.with_options(&every(7).build()).await.unwrap_err();
    assert_eq!(flaky.waits(), [7, 21]);
}

#[tokio::test(start_paused = true)]
async fn options_take_each_holder_and_are_evaluated_once() {
    macro_rules! check {
        ($($type:ty = $value:expr => $wait:expr;)*) => {$({
            #[method_retry(initial_interval_ms = 1, options = options)]
            async fn run(flaky: &Flaky, options: $type) -> Result<usize, ApiError> {
                flaky.call().await
            }
            let flaky = Flaky::new(1);
            assert_eq!(run(&flaky, $value).await, Ok(2));
            assert_eq!(flaky.waits(), [$wait]);
        })*};
    }

    static EVALUATED: AtomicU32 = AtomicU32::new(0);

    #[method_retry(options = every(u64::from(EVALUATED.fetch_add(1, Ordering::Relaxed)) + 1).build())]
    async fn counted(flaky: &Flaky) -> Result<usize, ApiError> {
        flaky.call().await
    }

    let options = every(9).build();
    check! {
        RetryOptions = options.clone() => 9;
        &RetryOptions = &options => 9;
        Arc<RetryOptions> = Arc::new(options.clone()) => 9;
        Option<Arc<RetryOptions>> = Some(Arc::new(options.clone())) => 9;
        Option<&RetryOptions> = None => 1;
    }
    assert_eq!(counted(&Flaky::new(3)).await, Ok(4));
    assert_eq!(EVALUATED.load(Ordering::Relaxed), 1);
}

#[tokio::test(start_paused = true)]
async fn an_invalid_merge_names_the_field_before_any_attempt() {
    let zero = Duration::ZERO;
    let cases = [
        (unset().maximum_interval(ms(500)), "maximum_interval", "500ms"),
        (unset().backoff_coefficient(0.0), "backoff_coefficient", "0"),
        (unset().backoff_coefficient(-2.0), "backoff_coefficient", "-2"),
        (unset().backoff_coefficient(0.999), "backoff_coefficient", "0.999"),
        (unset().backoff_coefficient(f64::INFINITY), "backoff_coefficient", "inf"),
        (unset().backoff_coefficient(f64::NAN), "backoff_coefficient", "NaN"),
        (unset().attempt_timeout_multiplier(0.5), "attempt_timeout_multiplier", "0.5"),
        (unset().expiration(zero), "expiration", "0ns"),
        (unset().total_timeout(zero), "total_timeout", "0ns"),
        (unset().attempt_timeout(zero), "attempt_timeout", "0ns"),
        (
            unset().attempt_timeout(secs(2)).maximum_attempt_timeout(secs(1)),
            "maximum_attempt_timeout",
            "1s",
        ),
        (every(0).unlimited_attempts(), "initial_interval", "0ns"),
    ];
    for (options, field, value) in cases {
        let (flaky, options) = (Flaky::new(0), options.build());
        let error = layered(&flaky, None).with_options(&options).await.unwrap_err();
        assert_eq!((error.reason(), error.attempts()), (StopReason::InvalidOptions, 0));
        let invalid = error.invalid_options().unwrap();
        assert_eq!((invalid.field(), invalid.value()), (field, value));
        assert_eq!(invalid.layer(), PolicyLayer::WithOptions);
        assert!(
            format!("{error:#}").contains(&format!("{field} is {value} (with_options)")),
            "{error}"
        );
        assert_eq!(error.source().unwrap().downcast_ref(), Some(invalid));

        let Err(ApiError::Aborted(aborted)) = layered(&flaky, Some(&options)).await else {
            panic!("{field} was accepted");
        };
        assert_eq!(aborted.invalid_options().unwrap().layer(), PolicyLayer::Options);
        assert_eq!((aborted.attempts(), flaky.attempts()), (0, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn a_clash_names_both_layers_and_a_higher_layer_can_mend_it() {
    let low_cap = unset().maximum_interval(ms(500));
    let error = layered(&Flaky::new(0), Some(&low_cap.clone().build())).policy().unwrap_err();
    assert_eq!(
        error.to_string(),
        "invalid retry options: maximum_interval is 500ms (options) and initial_interval is 1s \
         (annotation); `maximum_interval` must not be below `initial_interval`: raise the cap"
    );
    assert_eq!(waits(low_cap, every(400)).await, [400, 500, 500]);
}

#[tokio::test(start_paused = true)]
async fn ready_made_errors_take_an_aborted() {
    #[method_retry(options = options)]
    async fn with_io(options: Option<RetryOptions>) -> io::Result<()> {
        Ok(())
    }

    #[method_retry(options = None::<RetryOptions>)]
    async fn with_anyhow() -> anyhow::Result<()> {
        Ok(())
    }

    #[method_retry(options = RetryOptions::default(), map_aborted = |aborted| format!("{id}: {aborted}"))]
    fn with_string(id: u8) -> Result<(), String> {
        Ok(())
    }

    assert_eq!(with_io(None).await.unwrap_err().kind(), io::ErrorKind::InvalidInput);
    assert!(with_io(Some(every(1).build())).await.is_ok());
    assert!(with_anyhow().await.unwrap_err().is::<Aborted>());
    let text = with_string(7).unwrap_err();
    assert!(text.starts_with("7: invalid retry options: initial_interval is unset"), "{text}");
}

#[test]
fn validation_fills_the_defaults() {
    let policy = every(1000).validate_build_with_defaults().unwrap();
    assert_eq!((policy.initial_interval(), policy.maximum_interval()), (secs(1), secs(100)));
    assert_eq!(
        [policy.backoff_coefficient(), policy.attempt_timeout_multiplier()].map(f64::to_bits),
        [2.0, 1.0].map(f64::to_bits)
    );
    assert_eq!((policy.maximum_attempts(), policy.jitter()), (None, Jitter::None));
    let limits = [
        policy.expiration(),
        policy.total_timeout(),
        policy.attempt_timeout(),
        policy.maximum_attempt_timeout(),
    ];
    assert_eq!(limits, [None; 4]);
    assert_eq!(policy.maximum_retry_after(), secs(3600));
    assert!(policy.do_not_retry().is_empty() && policy.budget().is_none());
    assert!(!policy.has_on_retry() && !policy.has_retry_while());

    let error = unset().validate_build_with_defaults().unwrap_err();
    assert_eq!((error.field(), error.layer()), ("initial_interval", PolicyLayer::Default));
    for limited in
        [every(0).maximum_attempts(1), every(0).expiration(ms(1)), every(0).total_timeout(ms(1))]
    {
        assert!(limited.validate_build_with_defaults().is_ok());
    }
}

#[test]
fn a_policy_as_options_overrides_every_field() {
    let policy = every(5).do_not_retry(["Busy"]).validate_build_with_defaults().unwrap();
    let below = every(9).maximum_attempt_timeout(ms(1)).also_do_not_retry(["Status"]).build();
    let flaky = Flaky::new(0);
    let call = layered(&flaky, Some(&below)).with_options(&policy.clone().into());
    assert_eq!(call.policy().unwrap(), policy);
    assert_ne!(layered(&flaky, None).policy().unwrap(), policy);
}

#[test]
fn a_policy_shows_each_field_with_its_layer() {
    #[method_retry(initial_interval_ms = 1.5, do_not_retry = [ApiError::Status(400..=499), "Busy"], options = options)]
    async fn run(options: &RetryOptions) -> Result<(), ApiError> {
        Ok(())
    }
    let options = unset().total_timeout(secs(30)).build();
    assert_eq!(
        run(&options).policy().unwrap().set_by("do_not_retry"),
        Some(PolicyLayer::Annotation)
    );
    let overrides = unset().jitter(Jitter::Equal).also_do_not_retry(["Db"]).build();
    let policy = run(&options).with_options(&overrides).policy().unwrap();
    assert_eq!(
        policy.to_string(),
        r#"initial_interval            1.5ms      (annotation)
backoff_coefficient         2          (default)
maximum_interval            150ms      (default)
maximum_attempts            unlimited  (default)
expiration                  off        (default)
total_timeout               30s        (options)
attempt_timeout             off        (default)
attempt_timeout_multiplier  1          (default)
maximum_attempt_timeout     off        (default)
jitter                      equal      (with_options)
maximum_retry_after         3600s      (default)
do_not_retry                [ApiError::Status(400..=499), "Busy", "Db"] (with_options)"#
    );
    assert_eq!(policy.set_by("total_timeout"), Some(PolicyLayer::Options));
    assert_eq!(policy.set_by("timeout"), None);
    assert_eq!(
        format!("{overrides:?}"),
        r#"RetryOptions { jitter: equal, also_do_not_retry: ["Db"] }"#
    );
}

#[test]
fn the_attribute_takes_durations_in_each_form() {
    const BASE: u16 = 30;

    #[method_retry(
        initial_interval_secs = 0.1,
        maximum_interval_ms = BASE * 1000 / 2,
        expiration = Duration::new(7, 1),
        total_timeout_secs = 5_000_000_000,
        attempt_timeout_ms = 0.000_001,
        maximum_attempt_timeout_secs = 1.000_000_001,
        maximum_retry_after_secs = 1e30,
        maximum_attempts = u32::MAX,
    )]
    async fn run() -> Result<(), ApiError> {
        Ok(())
    }
    let policy = run().policy().unwrap();
    assert_eq!((policy.initial_interval(), policy.maximum_interval()), (ms(100), secs(15)));
    assert_eq!(policy.expiration(), Some(Duration::new(7, 1)));
    assert_eq!(policy.total_timeout(), Some(secs(5_000_000_000)));
    assert_eq!(policy.attempt_timeout(), Some(Duration::from_nanos(1)));
    assert_eq!(policy.maximum_attempt_timeout(), Some(Duration::new(1, 1)));
    assert_eq!(policy.maximum_retry_after(), secs(u64::MAX));
    assert_eq!(policy.maximum_attempts(), Some(u32::MAX));
}
