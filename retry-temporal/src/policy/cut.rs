//! Whether a cut attempt is retried. Temporal decides that with no worker to ask, so the workflow
//! runs the filters beforehand.

use method_retry::{AttemptError, FailureClass, PolicyField, PolicyLayer, RetryPolicy};

use super::annotated::Annotated;
use super::error::PolicyError;
use super::server::failure_types;

/// `classify` is given the attempt's number, and is asked about this many.
const MOST_ASKED: u32 = 1000;

/// What the annotation makes of each attempt's cut. `None` where only a call could tell.
pub(super) struct Cuts(Vec<Option<AttemptError<()>>>);

impl Cuts {
    pub(super) fn ask(source: &mut impl Annotated, own: Option<&RetryPolicy>) -> Self {
        let is_numbered =
            own.is_some_and(|own| own.layer_of(PolicyField::Classify) != PolicyLayer::Default);
        let asked = if is_numbered { MOST_ASKED } else { 1 };
        Self((1..=asked).map(|attempt| source.describe_cut(attempt)).collect())
    }

    /// Whether `policy` retries a cut, which must be the same for every attempt.
    pub(super) fn are_retried(&self, policy: &RetryPolicy) -> Result<bool, PolicyError> {
        const WAY_OUT: &str = "or retry no cut, with `also_do_not_retry([\"TimedOut\"])`";

        if policy.do_not_retry().iter().any(|name| name == "TimedOut") {
            return Ok(false);
        }
        let listed = failure_types(policy);
        let is_retried = |cut: &AttemptError<()>| match cut.class {
            FailureClass::NonRetryable | FailureClass::Cancelled => Some(false),
            _ if listed.iter().any(|name| cut.is_named(name)) => Some(false),
            FailureClass::RetryAfter(_) => None,
            _ => Some(true),
        };
        let retries = policy.maximum_attempts().map_or(MOST_ASKED, |most| most - 1);
        let cuts = self.0.iter().take(retries.max(1) as usize);
        let verdicts: Vec<_> = cuts.map(|cut| cut.as_ref().and_then(is_retried)).collect();
        match verdicts[0] {
            Some(first) if verdicts.iter().all(|it| *it == Some(first)) => Ok(first),
            // The policy itself cuts no attempt that could be retried.
            _ if !can_retry_a_cut(policy) => Ok(true),
            _ if self.0[0].is_some() => {
                let reason = format!(
                    "it retries every cut attempt after the usual wait, or none: \
                     give a cut no hint and the same class on each attempt, {WAY_OUT}"
                );
                Err(PolicyError::unsupported(policy, PolicyField::Classify, reason))
            }
            _ => {
                let reason = format!(
                    "it must be told beforehand whether to retry a cut attempt, and this filter \
                     needs an argument, `self` or a generic error type to say: \
                     pass a call in place of the stub's constant, {WAY_OUT}"
                );
                Err(PolicyError::unsupported(policy, filter_of(policy), reason))
            }
        }
    }
}

fn can_retry_a_cut(policy: &RetryPolicy) -> bool {
    let is_first = |attempt| policy.total_timeout().is_none_or(|total| attempt < total);
    policy.maximum_attempts() != Some(1) && policy.attempt_timeout().is_some_and(is_first)
}

/// The field with the code that would see a cut.
fn filter_of(policy: &RetryPolicy) -> PolicyField {
    let is_set = |field: &PolicyField| policy.layer_of(*field) != PolicyLayer::Default;
    let closure = [PolicyField::RetryIf, PolicyField::Classify].into_iter().find(is_set);
    let has_patterns = !policy.retry_only_patterns().is_empty();
    closure.unwrap_or(if has_patterns { PolicyField::RetryOnly } else { PolicyField::DoNotRetry })
}
