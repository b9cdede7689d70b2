//! An annotation and its overrides as the SDK's options. These tests need no server.

#![allow(dead_code, reason = "these annotations are read, and never run")]

use std::time::Duration;

use method_retry::{Failure, Jitter, RetryBudget, RetryOptions, RetryOptionsBuilder, method_retry};
use method_retry_temporal::{
    Annotated, PolicyError, activity_options, child_workflow_options, local_activity_options,
};
use temporalio_common::RetryPolicy;
use temporalio_sdk::ActivityCloseTimeouts;

#[derive(Debug, thiserror::Error, Failure)]
enum ApiError {
    #[error("no such user")]
    #[failure(rename = "Missing")]
    NotFound,
    #[error("forbidden")]
    Forbidden,
    #[error("status {0}")]
    Status(u16),
}

type Reply = Result<u32, ApiError>;

#[method_retry]
trait Users {
    #[method_retry(
        initial_interval_ms = 250,
        backoff_coefficient = 1.5,
        maximum_attempts = 3,
        do_not_retry = [ApiError::NotFound, "Forbidden"],
    )]
    async fn find(&self) -> Reply;

    #[method_retry(initial_interval_secs = 1, do_not_retry = [ApiError::Status(400..=499)])]
    async fn guarded(&self) -> Reply;

    #[method_retry(initial_interval_secs = 1, jitter = Jitter::Full, expiration_secs = 60)]
    async fn jittered(&self) -> Reply;

    #[method_retry(initial_interval_secs = 1, maximum_retry_after_secs = 5)]
    async fn hinted(&self) -> Reply;

    #[method_retry(initial_interval_secs = 1, retry_while = |value| *value == 0)]
    async fn polled(&self) -> Reply;

    #[method_retry(initial_interval_secs = 1, hedge = None::<method_retry::Hedge>)]
    async fn hedged(&self) -> Reply;

    #[method_retry(initial_interval_secs = 1, on_retry = |_| ())]
    async fn observed(&self) -> Reply;

    #[method_retry(initial_interval_secs = 1, retry_only = ["Status"])]
    async fn narrow(&self) -> Reply;

    async fn plain(&self) -> Reply;
}

#[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 10, options = options)]
async fn configured(options: Option<RetryOptions>) -> anyhow::Result<u32> {
    unreachable!("reading an annotation must not run the body")
}

fn secs(secs: u64) -> Duration {
    Duration::from_secs(secs)
}

fn timed() -> RetryOptionsBuilder {
    RetryOptions::builder().attempt_timeout(secs(10))
}

fn policy(source: impl Annotated, overrides: RetryOptionsBuilder) -> RetryPolicy {
    let options = activity_options(source, &overrides.build());
    options.unwrap().retry_policy.unwrap()
}

/// The field for which an activity, a local activity and a child workflow are all refused.
fn refused<A: Annotated>(source: impl Fn() -> A, overrides: RetryOptionsBuilder) -> &'static str {
    let overrides = overrides.build();
    let error = activity_options(source(), &overrides).unwrap_err();
    assert_eq!(child_workflow_options(source(), &overrides).unwrap_err(), error);
    assert_eq!(local_activity_options(source(), &overrides).unwrap_err(), error);
    assert!(error.to_string().contains(error.field()), "{error}");
    error.field()
}

#[test]
fn the_annotation_and_the_overrides_are_merged() {
    let expected = RetryPolicy::builder()
        .initial_interval(Duration::from_millis(250))
        .backoff_coefficient(1.5)
        .maximum_interval(secs(25))
        .maximum_attempts(5)
        .non_retryable_error_types(["Forbidden", "Missing", "Status"])
        .build();
    let overrides = timed().maximum_attempts(5).also_do_not_retry(["Status", "Missing"]);
    let child = child_workflow_options(UsersStub::FIND, &overrides.clone().build());
    assert_eq!(child.unwrap().retry_policy.as_ref(), Some(&expected));
    assert_eq!(policy(UsersStub::FIND, overrides), expected);
    assert_eq!(policy(UsersStub::FIND, timed().unlimited_attempts()).maximum_attempts(), 0);
}

#[test]
fn a_call_and_an_unannotated_method_serve_too() {
    let options = activity_options(configured(None), &RetryOptions::default()).unwrap();
    assert_eq!(options.close_timeouts, ActivityCloseTimeouts::StartToClose(secs(10)));

    let overrides = timed().initial_interval(secs(3)).do_not_retry(["Status"]);
    let plain = policy(UsersStub::PLAIN, overrides);
    assert_eq!(plain.initial_interval(), secs(3));
    assert_eq!(plain.non_retryable_error_types(), ["Status"]);
    assert_eq!(refused(|| UsersStub::PLAIN, timed()), "initial_interval");
}

#[test]
fn each_timeout_has_its_counterpart() {
    let both = timed().total_timeout(secs(60));
    for (overrides, attempt, total) in [
        (timed(), Some(secs(10)), None),
        (both.clone().no_attempt_timeout(), None, Some(secs(60))),
        (both, Some(secs(10)), Some(secs(60))),
    ] {
        let overrides = overrides.build();
        let activity = activity_options(UsersStub::FIND, &overrides).unwrap().close_timeouts;
        assert_eq!((activity.start_to_close(), activity.schedule_to_close()), (attempt, total));
        let local = local_activity_options(UsersStub::FIND, &overrides).unwrap();
        assert_eq!(
            (local.start_to_close_timeout, local.schedule_to_close_timeout),
            (attempt, total)
        );
        let child = child_workflow_options(UsersStub::FIND, &overrides).unwrap();
        assert_eq!((child.run_timeout, child.execution_timeout), (attempt, total));
    }
}

#[test]
fn only_an_activity_needs_a_timeout() {
    let none = RetryOptions::default();
    let error = activity_options(UsersStub::FIND, &none).unwrap_err();
    assert_eq!(error.field(), "attempt_timeout");
    assert_eq!(local_activity_options(UsersStub::FIND, &none).unwrap_err(), error);
    let child = child_workflow_options(UsersStub::FIND, &none).unwrap();
    assert_eq!((child.run_timeout, child.execution_timeout), (None, None));
}

#[test]
fn extreme_durations_keep_their_meaning() {
    let zero = timed().initial_interval(Duration::ZERO).maximum_interval(secs(60));
    let (zero, tick) = (policy(UsersStub::FIND, zero), Duration::from_nanos(1));
    assert_eq!((zero.initial_interval(), zero.maximum_interval()), (tick, Some(tick)));

    let endless = timed().attempt_timeout(Duration::MAX).maximum_interval(Duration::MAX);
    let endless = activity_options(UsersStub::FIND, &endless.build()).unwrap();
    let century = Some(Duration::from_hours(100 * 365 * 24));
    assert_eq!(endless.close_timeouts.start_to_close(), century);
    assert_eq!(endless.retry_policy.unwrap().maximum_interval(), century);
}

#[test]
fn what_the_server_cannot_do_is_refused_by_name() {
    let most = i32::MAX.unsigned_abs();
    assert_eq!(policy(UsersStub::FIND, timed().maximum_attempts(most)).maximum_attempts(), most);
    for (field, overrides) in [
        ("maximum_attempts", timed().maximum_attempts(most + 1)),
        ("jitter", timed().jitter(Jitter::Equal)),
        ("expiration", timed().expiration(secs(60))),
        ("expiration", timed().expiration(secs(60)).total_timeout(secs(61))),
        ("attempt_timeout_multiplier", timed().attempt_timeout_multiplier(2.0)),
        ("maximum_retry_after", timed().maximum_retry_after(secs(1))),
        ("do_not_retry", timed().also_do_not_retry(["TemporalTimeout:Heartbeat"])),
        ("do_not_retry", timed().also_do_not_retry([""])),
        ("retry_only", timed().retry_only(["Status"])),
        ("budget", timed().budget(RetryBudget::default())),
        ("on_retry", timed().on_retry(|_| ())),
        ("backoff_coefficient", timed().backoff_coefficient(0.5)),
    ] {
        assert_eq!(refused(|| UsersStub::FIND, overrides), field);
    }
    assert_eq!(refused(|| UsersStub::POLLED, timed()), "retry_while");
    assert_eq!(refused(|| UsersStub::HEDGED, timed()), "hedge");
    assert_eq!(refused(|| UsersStub::OBSERVED, timed()), "on_retry");
}

#[test]
fn an_error_says_who_set_the_field_and_what_to_do() {
    let error: PolicyError =
        activity_options(UsersStub::JITTERED, &timed().no_expiration().build()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "Temporal cannot honour `jitter` (annotation): \
         it does not randomise its waits: override it with `Jitter::None`"
    );
}

#[test]
fn a_field_that_is_overridden_or_has_no_effect_is_not_refused() {
    let steady = || timed().jitter(Jitter::None);
    let growing = || steady().no_expiration().attempt_timeout_multiplier(2.0);
    for overrides in [
        steady().no_expiration(),
        steady().total_timeout(secs(60)),
        timed().initial_interval(Duration::ZERO).total_timeout(secs(60)),
        timed().maximum_attempts(1).attempt_timeout_multiplier(2.0),
        growing().maximum_attempt_timeout(secs(10)),
        growing().no_attempt_timeout().total_timeout(secs(60)),
    ] {
        let overrides = overrides.build();
        let options = activity_options(UsersStub::JITTERED, &overrides);
        assert_eq!(options.err(), None, "{overrides:?}");
    }
    let same = timed().maximum_retry_after(secs(5)).build();
    assert_eq!(activity_options(UsersStub::HINTED, &same).err(), None);
}

#[test]
fn a_new_list_replaces_names_and_variants_but_cannot_replace_a_guard() {
    let replaced = policy(UsersStub::FIND, timed().do_not_retry(["Status"]));
    assert_eq!(replaced.non_retryable_error_types(), ["Status"]);
    let added = policy(UsersStub::GUARDED, timed().also_do_not_retry(["Forbidden"]));
    assert_eq!(added.non_retryable_error_types(), ["Forbidden"]);

    for overrides in [timed().do_not_retry(["Forbidden"]), timed().clear_do_not_retry()] {
        let error = activity_options(UsersStub::GUARDED, &overrides.build()).unwrap_err();
        assert_eq!(error.field(), "do_not_retry");
        assert!(error.to_string().contains("ApiError::Status(400"), "{error}");
    }
}

#[test]
fn every_field_is_refused_in_the_options_of_the_call_itself() {
    let set = RetryOptions::builder;
    let cases = [
        ("initial_interval", set().initial_interval(secs(1))),
        ("backoff_coefficient", set().backoff_coefficient(3.0)),
        ("maximum_interval", set().maximum_interval(secs(9))),
        ("maximum_attempts", set().maximum_attempts(9)),
        ("expiration", set().no_expiration()),
        ("total_timeout", set().total_timeout(secs(9))),
        ("attempt_timeout", set().attempt_timeout(secs(9))),
        ("attempt_timeout_multiplier", set().attempt_timeout_multiplier(1.0)),
        ("maximum_attempt_timeout", set().maximum_attempt_timeout(secs(99))),
        ("jitter", set().jitter(Jitter::None)),
        ("maximum_retry_after", set().maximum_retry_after(secs(9))),
        ("do_not_retry", set().clear_do_not_retry()),
        ("retry_only", set().retry_only(["Status"])),
        ("budget", set().budget(RetryBudget::default())),
        ("on_retry", set().on_retry(|_| ())),
    ];
    for (field, options) in &cases {
        assert_eq!(refused(|| configured(Some(options.clone().build())), set()), *field);
    }
}

#[test]
fn an_override_cannot_change_retry_only() {
    assert_eq!(refused(|| UsersStub::NARROW, timed().retry_only(["Forbidden"])), "retry_only");
    let same = timed().retry_only(["Status"]).build();
    assert_eq!(activity_options(UsersStub::NARROW, &same).err(), None);
}
