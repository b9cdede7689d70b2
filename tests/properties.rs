//! Laws that hold for any options. The seed is fixed, so a failure repeats.

use std::time::Duration;

use method_retry::{
    Decision, FailureClass, Jitter, RetryOptions, RetryOptionsBuilder, RetryPolicy,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn duration() -> impl Strategy<Value = Duration> {
    prop_oneof![
        4 => (0..100_000_u64).prop_map(Duration::from_millis),
        2 => any::<u64>().prop_map(Duration::from_nanos),
        1 => (any::<u64>(), 0..1_000_000_000_u32).prop_map(|(secs, nanos)| Duration::new(secs, nanos)),
        1 => prop::sample::select(vec![Duration::ZERO, Duration::from_nanos(1), Duration::MAX]),
    ]
}

fn factor() -> impl Strategy<Value = f64> {
    const EDGES: &[f64] =
        &[1.0, 2.0, 1.0 + f64::EPSILON, 4e9, 5e9, f64::MAX, f64::INFINITY, 0.0, -2.0];
    prop_oneof![3 => 1.0..10.0, 1 => prop::sample::select(EDGES)]
}

/// Options built by any sequence of calls on the builder.
fn options() -> impl Strategy<Value = RetryOptions> {
    let names = prop::collection::vec("[ab]|\\PC{0,6}|true|404|off| a, b", 0..3);
    let call = (0..19, duration(), factor(), prop_oneof![0..9_u32, any::<u32>()], names);
    prop::collection::vec(call, 0..7).prop_map(|calls| {
        let apply =
            |builder: RetryOptionsBuilder, (method, time, factor, count, names)| match method {
                0 | 1 => builder.initial_interval(time),
                2 => builder.backoff_coefficient(factor),
                3 => builder.maximum_interval(time),
                4 => builder.maximum_attempts(count),
                5 => builder.unlimited_attempts(),
                6 => builder.expiration(time),
                7 => builder.no_expiration(),
                8 => builder.total_timeout(time),
                9 => builder.no_total_timeout(),
                10 => builder.attempt_timeout(time),
                11 => builder.no_attempt_timeout(),
                12 => builder.attempt_timeout_multiplier(factor),
                13 => builder.maximum_attempt_timeout(time),
                14 => builder.no_maximum_attempt_timeout(),
                15 => {
                    builder.jitter([Jitter::None, Jitter::Full, Jitter::Equal][count as usize % 3])
                }
                16 => builder.maximum_retry_after(time),
                17 => builder.do_not_retry(names),
                _ => builder.also_do_not_retry(names),
            };
        calls.into_iter().fold(RetryOptions::builder(), apply).build()
    })
}

fn policy() -> impl Strategy<Value = RetryPolicy> {
    (options(), duration()).prop_filter_map("invalid", |(options, initial)| {
        options.to_builder().initial_interval(initial).validate_build_with_defaults().ok()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn merging_is_associative_with_empty_options_as_its_identity(a in options(), b in options(), c in options()) {
        prop_assert_eq!(a.merge(&b).merge(&c), a.merge(&b.merge(&c)));
        prop_assert_eq!(&a.merge(&RetryOptions::default()), &a);
        prop_assert_eq!(&RetryOptions::default().merge(&a), &a);
        prop_assert_eq!(a.to_builder().build(), a);
    }

    #[test]
    fn a_policy_survives_being_options_above_any_others(policy in policy(), below in options()) {
        let merged = below.merge(&policy.clone().into());
        prop_assert_eq!(merged.to_builder().validate_build_with_defaults().unwrap(), policy);
    }

    #[test]
    fn waits_never_fall_and_never_pass_the_cap(policy in policy(), far in any::<u32>()) {
        let attempts = (1..80).chain((0..20).map(|step| far.max(80).saturating_add(step)));
        let mut last = policy.initial_interval();
        for attempt in attempts {
            if let Decision::Wait(wait) = policy.decide(attempt, Duration::ZERO, FailureClass::Retryable, 1.0) {
                prop_assert!((last..=policy.maximum_interval()).contains(&wait), "{last:?} {wait:?}");
                last = wait;
            }
        }
    }

    #[test]
    fn any_decision_keeps_within_every_limit(
        policy in policy(),
        attempt in prop_oneof![0..9_u32, any::<u32>()],
        elapsed in duration(),
        hint in duration(),
        draw in prop_oneof![0.0..=1.0, any::<f64>(), Just(f64::NAN)],
    ) {
        if let Decision::Wait(wait) = policy.decide(attempt, elapsed, FailureClass::RetryAfter(hint), draw) {
            prop_assert!((hint..=hint.saturating_add(hint / 5).max(policy.maximum_interval())).contains(&wait));
            prop_assert!(policy.maximum_attempts().is_none_or(|most| attempt < most));
            for limit in [policy.expiration(), policy.total_timeout()].into_iter().flatten() {
                prop_assert!(elapsed + wait < limit);
            }
        }
    }

    #[test]
    fn no_timeline_passes_the_worst_case(policy in policy(), takes in duration()) {
        let worst = policy.worst_case().unwrap_or(Duration::MAX);
        prop_assert!(policy.timeline(takes).take(50).all(|attempt| attempt.end <= worst));
    }

    #[test]
    fn a_call_runs_exactly_when_its_options_are_valid(options in options(), initial in duration()) {
        let options = RetryOptions::builder().initial_interval(initial).build().merge(&options);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
        let mut attempts = 0;
        let call = method_retry::retry(&options, || {
            attempts += 1;
            async {
                tokio::time::sleep(Duration::from_millis(1)).await;
                Err::<(), _>(std::io::Error::other("always"))
            }
        });
        _ = runtime.unwrap().block_on(async { tokio::time::timeout(Duration::from_millis(50), call).await });
        prop_assert_eq!(attempts > 0, options.to_builder().validate_build_with_defaults().is_ok());
    }

    #[cfg(feature = "serde")]
    #[test]
    fn options_survive_each_format_or_are_refused_before_they_are_written(options in options()) {
        let Ok(json) = serde_json::to_string(&options) else {
            prop_assert!(options.to_builder().validate_build_with_defaults().is_err());
            return Ok(());
        };
        prop_assert_eq!(&serde_json::from_str::<RetryOptions>(&json).unwrap(), &options);
        prop_assert_eq!(&toml::from_str::<RetryOptions>(&toml::to_string(&options).unwrap()).unwrap(), &options);
        let yaml = serde_saphyr::to_string(&options).unwrap();
        prop_assert_eq!(serde_saphyr::from_str::<RetryOptions>(&yaml).unwrap(), options);
    }

    #[cfg(feature = "yaml")]
    #[test]
    fn arbitrary_text_is_refused_or_gives_a_valid_policy(
        key in "total-timeout|max-attempts|jittered|retry-delay-multiplier|\\PC{0,8}",
        value in "[-PTDHMSWYptdhms0-9., :]{0,12}|\\PC{0,20}|[\\[\\]{}&*!|>'\"\n a:]{0,20}",
    ) {
        if let Ok(settings) = method_retry::RetrySettings::from_yaml(&format!("retry:\n  {key}: {value}\n")) {
            prop_assert!(RetryOptions::from(settings).to_builder().validate_build_with_defaults().is_ok());
        }
    }
}
