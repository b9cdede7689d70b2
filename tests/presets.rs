//! Presets, below the annotation.

mod support;

use method_retry::{Jitter, PolicyLayer, Preset, RetryOptions, method_retry};
use support::{ApiError, Flaky, every, ms, secs};

const TIMED: Preset = Preset::STANDARD.jitter(Jitter::None).attempt_timeout(secs(1));

#[method_retry(preset = Preset::STANDARD)]
async fn standard(flaky: &Flaky) -> Result<usize, ()> {
    flaky.call().await.map_err(drop)
}

#[method_retry(preset = TIMED, maximum_attempts = 2)]
async fn timed<T>(flaky: &Flaky, _generic: &T) -> Result<usize, ApiError> {
    flaky.call().await
}

#[tokio::test(start_paused = true)]
async fn the_standard_preset_is_bounded() {
    let flaky = Flaky::always();
    let policy = standard(&flaky).policy().unwrap();
    let waits: Vec<_> = policy.schedule().map(|wait| wait.as_millis()).collect();
    assert_eq!(waits, [100, 200, 400, 800, 1600, 3200, 5000, 5000, 5000]);
    assert_eq!(policy.jitter(), Jitter::Equal);
    standard(&flaky).await.unwrap_err();
    assert_eq!(flaky.attempts(), 10);
    let options = RetryOptions::from(Preset::STANDARD);
    assert_eq!(options.to_builder().validate_build_with_defaults().unwrap(), policy);
}

#[test]
fn a_preset_lies_between_the_defaults_and_the_annotation() {
    let policy = timed(&Flaky::always(), &()).with_options(&every(5).build()).policy().unwrap();
    let layers = ["expiration", "attempt_timeout", "maximum_attempts", "initial_interval"];
    let expected = [
        PolicyLayer::Default,
        PolicyLayer::Preset,
        PolicyLayer::Annotation,
        PolicyLayer::WithOptions,
    ];
    assert_eq!(layers.map(|field| policy.set_by(field).unwrap()), expected);
    assert_eq!((policy.maximum_attempts(), policy.initial_interval()), (Some(2), ms(5)));
}

#[tokio::test(start_paused = true)]
async fn a_presets_timeout_cuts_attempts() {
    let flaky = Flaky::new(0).taking(secs(9));
    assert!(matches!(timed(&flaky, &()).await, Err(ApiError::Aborted(_))));
    assert_eq!(flaky.starts(), [0, 1100]);
}

#[tokio::test(start_paused = true)]
async fn a_stubs_method_takes_a_preset() {
    #[method_retry]
    trait Store {
        #[method_retry(preset = TIMED.no_attempt_timeout().maximum_attempts(3))]
        async fn load(&self) -> Result<usize, ()>;
    }

    impl Store for Flaky {
        async fn load(&self) -> Result<usize, ()> {
            self.call().await.map_err(drop)
        }
    }

    let stub = StoreStub::new(Flaky::always());
    stub.load().await.unwrap_err();
    assert_eq!(StoreStub::inner(&stub).waits(), [100, 200]);
}
