//! Refuses whatever neither the server nor the worker would honour.

use std::borrow::Cow;

use method_retry::{Call, Jitter, PolicyField, PolicyLayer, Retry, RetryPolicy};

use super::annotated::longest_hint;
use super::error::PolicyError;
use super::server::{TIMEOUT_PREFIX, failure_types};

/// Why a field is refused, and what to write instead.
type Reason = Cow<'static, str>;

/// What becomes of a field.
enum Fate {
    /// The server or the worker follows it.
    Followed,
    /// It changes nothing, whichever layer sets it.
    NoEffect,
    /// Refused as merged, so an override can mend the annotation.
    RefusedIf(bool, Reason),
    /// Refused in any layer that sets it, by the worker as well.
    Unsupported(&'static str),
}

/// `own` is the annotation, which is all that the worker sees. There is no wildcard arm, so that a
/// new field does not compile until it is passed on or refused.
fn fate(field: PolicyField, own: Option<&RetryPolicy>, merged: &RetryPolicy) -> Fate {
    let refuse_if = |broken, reason: &'static str| Fate::RefusedIf(broken, reason.into());
    let retries = merged.maximum_attempts() != Some(1);
    match field {
        PolicyField::InitialInterval
        | PolicyField::BackoffCoefficient
        | PolicyField::MaximumInterval
        | PolicyField::TotalTimeout
        | PolicyField::AttemptTimeout
        | PolicyField::MaximumAttemptTimeout
        | PolicyField::RetryIf
        | PolicyField::Classify => Fate::Followed,
        PolicyField::JitterSeed => Fate::NoEffect,
        PolicyField::MaximumAttempts => refuse_if(
            merged.maximum_attempts().is_some_and(|most| i32::try_from(most).is_err()),
            "it counts no further than 2147483647: lower it, or use `unlimited_attempts()`",
        ),
        PolicyField::Expiration => refuse_if(
            retries
                && (merged.expiration())
                    .is_some_and(|limit| merged.total_timeout().is_none_or(|total| total > limit)),
            "its only time limit also cuts the running attempt: \
             if that is safe, set a `total_timeout` that is no longer than `expiration`",
        ),
        PolicyField::AttemptTimeoutMultiplier => refuse_if(
            retries
                && merged.attempt_timeout_multiplier() > 1.0
                && (merged.attempt_timeout())
                    .is_some_and(|first| merged.maximum_attempt_timeout() != Some(first)),
            "it gives every attempt the same timeout: override it with 1",
        ),
        PolicyField::Jitter => refuse_if(
            retries && merged.jitter() != Jitter::None && !merged.initial_interval().is_zero(),
            "it does not randomise its waits: override it with `Jitter::None`",
        ),
        PolicyField::MaximumRetryAfter => {
            refuse_if(merged.maximum_retry_after() != longest_hint(own), NO_OVERRIDES)
        }
        PolicyField::RetryOnly => refuse_if(changes_retry_only(own, merged), NO_OVERRIDES),
        PolicyField::DoNotRetry => {
            list_fault(own, merged).map_or(Fate::Followed, |it| Fate::RefusedIf(true, it.into()))
        }
        PolicyField::ResetAfter => refuse_if(
            retries && merged.reset_after().is_some(),
            "it never starts its backoff again: override it with `no_reset_after()`",
        ),
        // A stub's constant knows that its annotation has a budget, but not which.
        PolicyField::Budget
            if merged.budget().is_none() && merged.layer_of(field) != PolicyLayer::Annotation =>
        {
            Fate::NoEffect
        }
        PolicyField::Budget => refuse_if(
            true,
            "it cannot charge a budget that lives in one process: override it with `no_budget()`",
        ),
        PolicyField::RetryWhile => {
            Fate::Unsupported("it retries only failures: return an error until the value is ready")
        }
        PolicyField::Hedge => Fate::Unsupported(
            "it runs one copy of an attempt at a time: call `hedge.run(…)` in an activity's body",
        ),
        PolicyField::OnRetry => Fate::Unsupported(
            "it decides on a retry without calling your code: \
             take `attempt = …` and act on its number in the body",
        ),
    }
}

const NO_OVERRIDES: &str = "the worker applies it and sees no overrides: set it in the annotation";

fn changes_retry_only(own: Option<&RetryPolicy>, merged: &RetryPolicy) -> bool {
    merged.retry_only() != own.and_then(RetryPolicy::retry_only)
        || merged.retry_only_patterns() != own.map_or(&[][..], RetryPolicy::retry_only_patterns)
}

/// What is wrong with the merged `do_not_retry`.
fn list_fault(own: Option<&RetryPolicy>, merged: &RetryPolicy) -> Option<String> {
    let is_reserved = |name: &&str| name.is_empty() || name.starts_with(TIMEOUT_PREFIX);
    if let Some(name) = failure_types(merged).into_iter().find(is_reserved) {
        return Some(format!("it does not read {name:?} as a failure type: rename the failure"));
    }
    let replaced = own?.do_not_retry_patterns().iter().find(|pattern| {
        pattern.failure_type().is_none() && !merged.do_not_retry_patterns().contains(pattern)
    })?;
    Some(format!(
        "the new list replaces `{}`, which the worker would still apply: \
         add to the list with `also_do_not_retry`",
        replaced.source()
    ))
}

/// Refuses the first field for which `reason` gives one.
fn check(
    policy: &RetryPolicy,
    reason: impl Fn(PolicyField) -> Option<Reason>,
) -> Result<(), PolicyError> {
    let refused = PolicyField::ALL.iter().find_map(|&field| Some((field, reason(field)?)));
    refused.map_or(Ok(()), |(field, reason)| Err(PolicyError::unsupported(policy, field, reason)))
}

/// Checks the policy with the workflow's overrides.
pub(super) fn check_merged(
    own: Option<&RetryPolicy>,
    merged: &RetryPolicy,
) -> Result<(), PolicyError> {
    check(merged, |field| match fate(field, own, merged) {
        Fate::Followed | Fate::NoEffect => None,
        Fate::RefusedIf(broken, reason) => broken.then_some(reason),
        Fate::Unsupported(reason) => {
            (merged.layer_of(field) != PolicyLayer::Default).then(|| reason.into())
        }
    })
}

/// Checks the policy of a call before any overrides. Both sides do so, as the workflow cannot see
/// the worker's options, and may not have come through this crate at all.
pub(super) fn check_annotation(own: &RetryPolicy) -> Result<(), PolicyError> {
    const UNREACHED: &str = "the options of a stub or of `options = …` do not reach it: \
        leave them empty, and pass them as the overrides in the workflow";

    check(own, |field| {
        let layer = own.layer_of(field);
        match fate(field, Some(own), own) {
            Fate::NoEffect => None,
            Fate::Unsupported(reason) => (layer != PolicyLayer::Default).then(|| reason.into()),
            Fate::Followed | Fate::RefusedIf(..) => {
                let is_seen = matches!(
                    layer,
                    PolicyLayer::Default | PolicyLayer::Preset | PolicyLayer::Annotation
                );
                (!is_seen).then(|| UNREACHED.into())
            }
        }
    })
}

/// The call's annotation, if running the call as one attempt would lose nothing of its policy.
pub(crate) fn annotation_of(call: &Retry<impl Call>) -> Result<RetryPolicy, PolicyError> {
    let policy = call.policy()?.without_config()?;
    check_annotation(&policy)?;
    Ok(policy)
}
