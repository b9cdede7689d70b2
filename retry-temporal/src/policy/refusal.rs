//! Refuses whatever neither the server nor the worker would honour.

use method_retry::{Call, Jitter, PolicyLayer, Retry, RetryOptions, RetryPolicy};

use super::annotated::{Annotated, longest_hint};
use super::error::PolicyError;
use super::server::failure_types;

/// Every field that [`RetryPolicy::set_by`] knows.
const FIELDS: [&str; 12] = [
    "initial_interval",
    "backoff_coefficient",
    "maximum_interval",
    "maximum_attempts",
    "expiration",
    "total_timeout",
    "attempt_timeout",
    "attempt_timeout_multiplier",
    "maximum_attempt_timeout",
    "jitter",
    "maximum_retry_after",
    "do_not_retry",
];

/// A name with this prefix tells the server not to retry a kind of timeout.
const TIMEOUT_PREFIX: &str = "TemporalTimeout:";

/// Returns a [`PolicyError`] from the enclosing function if the condition holds.
macro_rules! refuse {
    ($policy:expr, $broken:expr, $field:expr, $reason:expr) => {
        if $broken {
            return Err(PolicyError::unsupported($policy, $field, $reason));
        }
    };
}

/// The merged policy, if the server and the worker between them honour all of it.
pub(super) fn merge(
    source: impl Annotated,
    overrides: &RetryOptions,
) -> Result<RetryPolicy, PolicyError> {
    let own = source.own_policy().transpose()?;
    if let Some(own) = &own {
        check_annotation(own)?;
    }
    let merged = source.merged_policy(overrides)?;
    check_code(&merged)?;
    check_server_fields(&merged)?;
    check_worker_fields(own.as_ref(), &merged)?;
    Ok(merged)
}

/// The call's annotation, if running the call as one attempt would lose nothing of its policy.
pub(crate) fn annotation_of(call: &Retry<impl Call>) -> Result<RetryPolicy, PolicyError> {
    let policy = call.policy()?;
    check_annotation(&policy)?;
    Ok(policy)
}

/// Checks the policy of a call before any overrides. Both sides do so, as the workflow cannot see
/// the worker's options, and may not have come through this crate at all.
fn check_annotation(policy: &RetryPolicy) -> Result<(), PolicyError> {
    for field in FIELDS {
        refuse!(
            policy,
            !matches!(policy.set_by(field), Some(PolicyLayer::Default | PolicyLayer::Annotation)),
            field,
            "the options of a stub or of `options = …` do not reach it: \
             leave them empty, and pass them as the overrides in the workflow"
        );
    }
    check_code(policy)
}

/// The parts of a policy that are code or shared state in one process.
fn check_code(policy: &RetryPolicy) -> Result<(), PolicyError> {
    refuse!(
        policy,
        policy.has_retry_while(),
        "retry_while",
        "it retries only failures: return an error until the value is ready"
    );
    refuse!(
        policy,
        policy.has_on_retry(),
        "on_retry",
        "it decides on a retry without calling your code: \
         take `attempt = …` and act on its number in the body"
    );
    refuse!(
        policy,
        policy.budget().is_some(),
        "budget",
        "it cannot charge a budget that lives in one process: override it with `no_budget()`"
    );
    Ok(())
}

fn check_server_fields(policy: &RetryPolicy) -> Result<(), PolicyError> {
    refuse!(
        policy,
        (policy.maximum_attempts()).is_some_and(|most| i32::try_from(most).is_err()),
        "maximum_attempts",
        "it counts no further than 2147483647: lower it, or use `unlimited_attempts()`"
    );
    for name in failure_types(policy) {
        refuse!(
            policy,
            name.is_empty() || name.starts_with(TIMEOUT_PREFIX),
            "do_not_retry",
            format!("it does not read {name:?} as a failure type: rename the failure")
        );
    }
    // The rest shapes only the retries.
    if policy.maximum_attempts() == Some(1) {
        return Ok(());
    }
    refuse!(
        policy,
        policy.jitter() != Jitter::None && !policy.initial_interval().is_zero(),
        "jitter",
        "it does not randomise its waits: override it with `Jitter::None`"
    );
    refuse!(
        policy,
        (policy.expiration())
            .is_some_and(|limit| policy.total_timeout().is_none_or(|total| total > limit)),
        "expiration",
        "its only time limit also cuts the running attempt: \
         if that is safe, set a `total_timeout` that is no longer than `expiration`"
    );
    refuse!(
        policy,
        policy.attempt_timeout_multiplier() > 1.0
            && (policy.attempt_timeout())
                .is_some_and(|first| policy.maximum_attempt_timeout() != Some(first)),
        "attempt_timeout_multiplier",
        "it gives every attempt the same timeout: override it with 1"
    );
    Ok(())
}

/// The worker applies these from its annotation, and no override travels there.
fn check_worker_fields(own: Option<&RetryPolicy>, merged: &RetryPolicy) -> Result<(), PolicyError> {
    refuse!(
        merged,
        merged.maximum_retry_after() != longest_hint(own),
        "maximum_retry_after",
        "the worker applies it and sees no overrides: set it in the annotation"
    );
    for pattern in own.map_or(&[][..], RetryPolicy::do_not_retry_patterns) {
        refuse!(
            merged,
            pattern.failure_type().is_none() && !merged.do_not_retry_patterns().contains(pattern),
            "do_not_retry",
            format!(
                "the new list replaces `{}`, which the worker would still apply: \
                 add to the list with `also_do_not_retry`",
                pattern.source()
            )
        );
    }
    Ok(())
}
