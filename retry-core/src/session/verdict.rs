//! The one rule for whether a failure may be retried. Any one veto stops the call.

use super::erased::ErasedHooks;
use crate::failure::{Chain, FailureClass, Flags, Severity};
use crate::options::Entry;
use crate::policy::{List, Sources};

/// The lists and filters of a policy.
pub(crate) struct Filters<'a> {
    pub(crate) do_not_retry: List<'a>,
    pub(crate) retry_only: Option<List<'a>>,
    pub(crate) has_retry_if: bool,
}

impl<'a> Filters<'a> {
    pub(crate) fn of(sources: Sources<'a>) -> Self {
        let has_retry_if = sources.keys().retry_if;
        Self {
            do_not_retry: sources.do_not_retry(),
            retry_only: sources.retry_only(),
            has_retry_if,
        }
    }

    /// Classifies the failure of attempt number `attempt`.
    ///
    /// Names and flags are read from `named`. Patterns and filters see the error in `hooks`, whose
    /// causes are `error`. The two differ for a failure that the body did not return, such as a cut.
    pub(crate) fn classify(
        &self,
        hooks: &mut dyn ErasedHooks,
        attempt: u32,
        named: &Chain<'_>,
        error: Option<&Chain<'_>>,
    ) -> FailureClass {
        let mut flags = named.flags();
        if flags.severity >= Severity::NonRetryable {
            return flags.class();
        }
        let mut is_in = |list: &List<'_>| {
            list.names().any(|name| named.is_named(name))
                || error.is_some_and(|chain| {
                    list.entries.iter().any(|entry| entry_matches(entry, hooks, chain))
                })
        };
        if is_in(&self.do_not_retry) {
            return FailureClass::NonRetryable;
        }
        if let Some(list) = &self.retry_only {
            if !is_in(list) {
                return FailureClass::NonRetryable;
            }
            flags = Flags { severity: Severity::Retryable, ..flags };
        }
        match error {
            Some(_) if !hooks.retry_if() => FailureClass::NonRetryable,
            Some(_) => hooks.classify(attempt, flags.hint).unwrap_or(flags.class()),
            // A filter that cannot be asked has not allowed a retry.
            None if self.has_retry_if => FailureClass::NonRetryable,
            None => flags.class(),
        }
    }
}

/// Whether `entry` is a pattern that matches.
pub(crate) fn entry_matches(entry: &Entry, hooks: &mut dyn ErasedHooks, chain: &Chain<'_>) -> bool {
    let Entry::Pattern { index, variant, .. } = *entry else { return false };
    hooks.matches(index, chain) || variant.is_some_and(|it| chain.has_stand_in(it))
}
