//! Whether an attempt may have a copy, and what the result of one copy means for it.

use std::time::Duration;

use super::erased::WithError;
use super::hooks::{Check, Hooks};
use super::situation::Situation;
use super::state::Session;
use crate::budget::RetryBudget;
use crate::failure::{Chain, FailureClass};
use crate::policy::{Snapshot, Sources};

impl<Keep: Default> Session<Keep> {
    /// Whether the time limits, the scope and the breaker let the running attempt have a copy.
    pub(crate) fn allows_copy(&mut self, sources: Sources<'_>) -> bool {
        let config = Snapshot::take(sources.annotation);
        let sources = config.apply(sources, None);
        let (_, times) = self.counts();
        let mut situation = Situation::new(sources, &mut self.started, times.skipped);
        situation.apply_limits(times.reset_at);
        situation.interruption().is_none() && !sources.budget().is_some_and(RetryBudget::is_shut)
    }
}

pub(crate) enum CopyVerdict {
    Success,
    /// No other copy can do better.
    Final,
    /// Another copy may still succeed.
    Retryable {
        hint: Option<Duration>,
    },
}

/// Judges a copy of attempt number `attempt` as the session would, and hands its result back.
pub(crate) fn judge_copy<T, E, H: Hooks<E> + Check<T, E>>(
    result: Result<T, E>,
    attempt: u32,
    sources: Sources<'_>,
    hooks: &mut H,
) -> (Result<T, E>, CopyVerdict) {
    let failed = match hooks.check(result) {
        Ok(value) => return (Ok(value), CopyVerdict::Success),
        Err(failed) => failed,
    };
    let config = Snapshot::take(sources.annotation);
    let sources = config.apply(sources, None);
    let inspected = failed.inspect(hooks.inspector());
    let hooks = &mut WithError { hooks, error: failed.error() };
    let verdict = match inspected.classify(sources, hooks, attempt, &Chain::new(inspected.view())) {
        FailureClass::NonRetryable | FailureClass::Cancelled => CopyVerdict::Final,
        FailureClass::RetryAfter(hint) => CopyVerdict::Retryable { hint: Some(hint) },
        FailureClass::Retryable | FailureClass::TimedOut => CopyVerdict::Retryable { hint: None },
    };
    (failed.into_result().expect("the copy was not cut").map(H::give_back), verdict)
}
