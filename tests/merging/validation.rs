//! Defaults, and the merges that are refused.

use std::error::Error;
use std::io;
use std::time::Duration;

use method_retry::{Aborted, Jitter, PolicyLayer, RetryOptions, StopReason, method_retry};

use crate::support::{ApiError, Flaky, every, ms, secs};
use crate::{layered, unset, waits};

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
