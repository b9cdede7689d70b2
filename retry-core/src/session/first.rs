//! The start and the success of a first attempt, which need no retry state.

#![expect(clippy::inline_always, reason = "a first success must fold into the function's own code")]

use super::attempt::Attempt;
#[cfg(feature = "config")]
use super::configured;
use super::report;
use crate::budget::{Outcome, RetryBudget, Ticket};
use crate::options::{FirstLimits, Keys};
use crate::policy::{InvalidOptions, Snapshot, Sources};
use crate::scope::current_deadline;
use crate::time::{Instant, after};

/// Why a first attempt cannot start now.
pub(super) enum Obstacle {
    Invalid(InvalidOptions),
    /// The breaker is shut, so the attempt must be paid for as a retry is.
    Breaker(Ticket),
}

/// The first attempt, unless the call needs a merge or meets a shut breaker.
#[inline(always)]
pub(super) fn start_at_once(
    started: &mut Option<Instant>,
    sources: Sources<'_>,
) -> Option<Attempt> {
    Some(start(started, limits_at_once(sources)?, sources.keys()))
}

#[inline(always)]
fn limits_at_once(sources: Sources<'_>) -> Option<FirstLimits> {
    #[cfg(feature = "config")]
    if let Some((link, summary)) = sources.annotation.summary() {
        return configured::first_limits(sources, link, summary);
    }
    let limits = sources.known_limits()?;
    if sources.budget().is_some_and(RetryBudget::is_shut) {
        return None;
    }
    Some(limits)
}

/// The first attempt, after a merge and a validation.
pub(super) fn start_merged(
    started: &mut Option<Instant>,
    own: Sources<'_>,
) -> Result<Attempt, Obstacle> {
    let config = Snapshot::take(own.annotation);
    let sources = config.apply(own, Some(report::clash));
    let fields = sources.fields();
    sources.validate(&fields).map_err(Obstacle::Invalid)?;
    let first = start(started, fields.first_limits(), sources.keys());
    match sources.budget() {
        Some(budget) if budget.is_shut() => Err(Obstacle::Breaker(budget.ticket())),
        _ => Ok(first),
    }
}

/// Notes in `started` that the call begins, if one of the `limits` needs to know.
#[inline(always)]
pub(super) fn start(started: &mut Option<Instant>, limits: FirstLimits, keys: &Keys) -> Attempt {
    let mut deadline = None;
    if limits.needs_clock {
        let now = *started.insert(keys.clock().now());
        deadline = limits.timeout.map(|timeout| after(now, timeout));
    }
    // Only a body that asks for its timeout needs the scope's deadline.
    Attempt::new(1, deadline, keys.attempt.then(current_deadline).flatten(), keys.clock())
}

/// Tells the budget of the success of a call that has no retry state.
#[inline(always)]
pub(crate) fn after_first_success(sources: Sources<'_>) {
    #[cfg(feature = "config")]
    if let Some((link, summary)) = sources.annotation.summary() {
        return configured::credit(sources, link, summary);
    }
    if let Some(budget) = sources.budget() {
        budget.record(Outcome::Success);
    }
}
