//! The fast path under a config. It reads the function's one-word `Summary`, not the config.

#![expect(clippy::inline_always, reason = "out of line, they add 100 instructions to every call")]

use super::attempt::Attempt;
use super::report;
use super::state::Session;
use crate::budget::RetryBudget;
use crate::options::{Annotation, ConfigLink, RetryOptions, Summary};
use crate::policy::{Snapshot, Sources};

impl<Keep: Default> Session<Keep> {
    /// The first attempt under a config that bears on it, if the summary is enough to start it.
    #[inline(always)]
    pub(super) fn start_configured(
        &mut self,
        own: Sources<'_>,
        link: &ConfigLink,
        summary: Summary,
    ) -> Option<Attempt> {
        if !is_enough(summary, own)
            || summary.budget(link, own.own_budget).is_some_and(RetryBudget::is_shut)
        {
            return None;
        }
        let limits = summary.limits().or_else(|| own.known_limits())?;
        Some(self.first_attempt(limits, own.keys()))
    }

    #[inline(always)]
    pub(super) fn credit_configured(&self, own: Sources<'_>, link: &ConfigLink, summary: Summary) {
        if is_enough(summary, own) {
            self.credit_success(Sources {
                own_budget: summary.budget(link, own.own_budget),
                ..own
            });
        } else {
            self.credit_merged(own.annotation, own.own_budget, own.options, own.overrides);
        }
    }

    /// Credits the budget of the full merge. It takes the sources one by one, because a pointer to
    /// them would keep the compiler from folding them, and cost each call 80 instructions.
    #[inline(never)]
    fn credit_merged(
        &self,
        annotation: &'static Annotation,
        own_budget: Option<&RetryBudget>,
        options: Option<&RetryOptions>,
        overrides: Option<&RetryOptions>,
    ) {
        let own = Sources { own_budget, options, overrides, ..Sources::new(annotation) };
        let config = Snapshot::take(annotation);
        self.credit_success(config.apply(own, Some(report::clash)));
    }
}

/// Whether the summary is complete, and the config cannot clash with the call.
#[inline(always)]
fn is_enough(summary: Summary, own: Sources<'_>) -> bool {
    let can_return_timeout = own.annotation.converts
        || own.keys().blocking
        || summary.limits().is_none_or(|limits| limits.timeout.is_none());
    summary.is_complete() && own.has_no_options() && can_return_timeout
}
