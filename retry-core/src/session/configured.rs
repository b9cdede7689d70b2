//! The fast path under a config. It reads the function's one-word `Summary`, not the config.

#![expect(clippy::inline_always, reason = "out of line, they add 100 instructions to every call")]

use super::report;
use crate::budget::{Outcome, RetryBudget};
use crate::options::{Annotation, ConfigLink, FirstLimits, RetryOptions, Summary};
use crate::policy::{Snapshot, Sources};

/// The limits of a first attempt, if the summary is enough to start it.
#[inline(always)]
pub(super) fn first_limits(
    own: Sources<'_>,
    link: &ConfigLink,
    summary: Summary,
) -> Option<FirstLimits> {
    if !is_enough(summary, own)
        || summary.budget(link, own.own_budget).is_some_and(RetryBudget::is_shut)
    {
        return None;
    }
    summary.limits().or_else(|| own.known_limits())
}

/// Tells the budget of a first success.
#[inline(always)]
pub(super) fn credit(own: Sources<'_>, link: &ConfigLink, summary: Summary) {
    if !is_enough(summary, own) {
        credit_merged(own.annotation, own.own_budget, own.options, own.overrides);
    } else if let Some(budget) = summary.budget(link, own.own_budget) {
        budget.record(Outcome::Success);
    }
}

/// Credits the budget of the full merge. It takes the sources one by one, because a pointer to
/// them would keep the compiler from folding them, and cost each call 80 instructions.
#[inline(never)]
fn credit_merged(
    annotation: &'static Annotation,
    own_budget: Option<&RetryBudget>,
    options: Option<&RetryOptions>,
    overrides: Option<&RetryOptions>,
) {
    let own = Sources { own_budget, options, overrides, ..Sources::new(annotation) };
    let config = Snapshot::take(annotation);
    if let Some(budget) = config.apply(own, Some(report::clash)).budget() {
        budget.record(Outcome::Success);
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
