//! The one rule for whether a failure may be retried. Any one veto stops the call.

use super::hooks::Hooks;
use crate::failure::{Chain, Failure, FailureClass, Flags, Severity, View};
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

    /// Classifies the error of attempt number `attempt`, whose causes are `chain`.
    pub(crate) fn classify_error<T, E>(
        &self,
        hooks: &mut dyn Hooks<T, E>,
        attempt: u32,
        error: &E,
        chain: &Chain<'_>,
    ) -> FailureClass {
        self.classify(hooks, attempt, chain, Some((error, chain)))
    }

    /// Classifies a failure that the body did not return: a cut, or a response with a bad status.
    /// Names and flags are read from `failure`. Patterns and filters see `converted`, if there is one.
    pub(crate) fn classify_other<T, E>(
        &self,
        hooks: &mut dyn Hooks<T, E>,
        attempt: u32,
        failure: &dyn Failure,
        converted: Option<&E>,
    ) -> FailureClass {
        let view = hooks.inspector().view;
        let chain = converted.map(|error| Chain::new(view(error)));
        let named = Chain::new(View::of_failure(failure));
        self.classify(hooks, attempt, &named, converted.zip(chain.as_ref()))
    }

    fn classify<T, E>(
        &self,
        hooks: &mut dyn Hooks<T, E>,
        attempt: u32,
        named: &Chain<'_>,
        error: Option<(&E, &Chain<'_>)>,
    ) -> FailureClass {
        let mut flags = named.flags();
        if flags.severity >= Severity::NonRetryable {
            return flags.class();
        }
        let mut is_in = |list: &List<'_>| {
            list.names().any(|name| named.is_named(name))
                || error.is_some_and(|(error, chain)| {
                    list.entries.iter().any(|entry| entry_matches(entry, hooks, error, chain))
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
            Some((error, _)) if !hooks.retry_if(error) => FailureClass::NonRetryable,
            Some((error, _)) => hooks.classify(error, attempt, flags.hint).unwrap_or(flags.class()),
            // A filter that cannot be asked has not allowed a retry.
            None if self.has_retry_if => FailureClass::NonRetryable,
            None => flags.class(),
        }
    }
}

/// Whether `entry` is a pattern that matches.
pub(crate) fn entry_matches<T, E>(
    entry: &Entry,
    hooks: &mut dyn Hooks<T, E>,
    error: &E,
    chain: &Chain<'_>,
) -> bool {
    let Entry::Pattern { index, variant, .. } = *entry else { return false };
    hooks.matches(index, error, chain) || variant.is_some_and(|it| chain.has_stand_in(it))
}
