//! The steps of a call. A driver asks before each attempt, and tells of each outcome.

#![expect(clippy::inline_always, reason = "a first success must fold into the function's own code")]

use std::ops::ControlFlow::{self, Break, Continue};
use std::task::Waker;
use std::time::Duration;

use super::attempt::Attempt;
use super::caller::Caller;
use super::ending::Ending;
use super::erased::WithError;
use super::failed::Failed;
use super::first::{self, Obstacle};
use super::hooks::Hooks;
use super::kept::Slot;
use super::retries::{CanReturn, Retries};
use super::situation::Times;
use super::step::{Step, Stop, StopBetween};
use crate::policy::{Sources, StopReason};
use crate::rare::Rare;
use crate::time::Instant;

/// The state of one call. `Keep` holds its last result through a wait.
pub struct Session<Keep> {
    /// When the call began, if a limit needs to know.
    pub(super) started: Option<Instant>,
    pub(super) retry_state: Rare<Option<Box<(Retries, Keep)>>>,
}

impl<Keep> Default for Session<Keep> {
    #[inline]
    fn default() -> Self {
        Self { started: None, retry_state: Rare::default() }
    }
}

impl<Keep> Session<Keep> {
    /// True from the call's first failure or shut breaker until it ends.
    #[inline]
    pub(crate) fn has_retry_state(&self) -> bool {
        self.retry_state.is_some()
    }
}

impl<Keep: Default> Session<Keep> {
    #[inline]
    fn retries(&self) -> Option<&Retries> {
        self.retry_state.as_deref().map(|(retries, _)| retries)
    }

    /// The number of the latest attempt, and the times.
    pub(super) fn counts(&self) -> (u32, Times) {
        self.retries().map_or((1, Times::default()), |it| (it.attempts, it.times))
    }

    /// The first attempt, unless the call has already waited, needs a merge, or meets a shut breaker.
    #[inline(always)]
    pub(crate) fn start_at_once(&mut self, sources: Sources<'_>) -> Option<Attempt> {
        if self.has_retry_state() {
            return None;
        }
        first::start_at_once(&mut self.started, sources)
    }

    /// Says whether an attempt starts now. Ask at the start of the call, and after each wait.
    pub(crate) fn before_attempt<V, E>(&mut self, caller: &mut Caller<'_, E>) -> Step<Ending<V, E>>
    where
        Keep: Slot<Result<V, E>>,
    {
        if !self.has_retry_state() {
            match first::start_merged(&mut self.started, caller.sources) {
                Ok(first) => return Step::Attempt(first),
                Err(Obstacle::Breaker(ticket)) => {
                    *self.retry_state =
                        Some(Box::new((Retries::held_back(ticket), Keep::default())));
                }
                Err(Obstacle::Invalid(invalid)) => {
                    let failed = Failed::aborted(invalid.into(), caller.hooks);
                    let stop = Stop { reason: StopReason::InvalidOptions, attempts: 0 };
                    return Step::Stop(caller.give_up(failed, stop));
                }
            }
        }
        self.next_turn(caller)
    }

    /// `before_attempt` for a call that has retry state.
    pub(crate) fn next_turn<V, E>(&mut self, caller: &mut Caller<'_, E>) -> Step<Ending<V, E>>
    where
        Keep: Slot<Result<V, E>>,
    {
        let (retries, kept) = self.retry_state.as_deref_mut().expect("the call has retry state");
        let can_return = CanReturn { result: kept.is_filled(), aborted: caller.can_abort() };
        match retries
            .take_turn(caller.sources, &mut self.started, can_return, &mut || drop(kept.take()))
        {
            Step::Attempt(attempt) => Step::Attempt(attempt),
            Step::Wait(wait) => Step::Wait(wait),
            Step::Stop(StopBetween { stop, aborted }) => {
                // A result that is not returned is dropped before `map_aborted` runs.
                let result = kept.take().filter(|_| aborted.is_none());
                let failed = match (aborted, result) {
                    (Some(aborted), _) => Failed::aborted(aborted, caller.hooks),
                    (None, Some(Ok(value))) => Failed::NotReady(value),
                    (None, Some(Err(error))) => Failed::Error(error),
                    (None, None) => unreachable!("a call that has kept no result is aborted"),
                };
                Step::Stop(caller.give_up(failed, stop))
            }
        }
    }

    #[inline]
    pub(crate) fn after_success(&self, sources: Sources<'_>) {
        match self.retries() {
            Some(retries) => retries.after_success(sources),
            None => first::after_first_success(sources),
        }
    }

    /// The failure of an attempt that its timeout cut.
    pub(crate) fn cut<V, E>(
        &self,
        hooks: &mut dyn Hooks<E>,
        hint: Option<Duration>,
    ) -> Failed<V, E> {
        Failed::aborted(Retries::cut(self.retries(), hint), hooks)
    }

    /// Ends the call, or gives the wait before its next turn.
    pub(crate) fn after_failure<V, E>(
        &mut self,
        caller: &mut Caller<'_, E>,
        failed: Failed<V, E>,
    ) -> ControlFlow<Ending<V, E>, Duration>
    where
        Keep: Slot<Result<V, E>>,
    {
        let (retries, kept) = &mut **self
            .retry_state
            .get_or_insert_with(|| Box::new((Retries::with_one_attempt(), Keep::default())));
        let can_end_later = Keep::HAS_ROOM || caller.can_abort();
        let (sources, inspector) = (caller.sources, caller.hooks.inspector());
        let hooks = &mut WithError { hooks: caller.hooks, error: failed.error() };
        let inspected = failed.inspect(inspector);
        match retries.after_failure(sources, &mut self.started, can_end_later, &inspected, hooks) {
            Break(stop) => Break(Ending { failed, stop, inspector }),
            Continue(wait) => {
                if let Some(result) = failed.into_result().filter(|_| wait.may_end_call) {
                    kept.put(result);
                }
                Continue(wait.duration)
            }
        }
    }

    /// Gives up the call's place in the budget, and any token, since its future may live on.
    pub(crate) fn end(&mut self) {
        self.retry_state = Rare::default();
    }

    /// Whether the scope has stopped. If not, it wakes `waker` when it may have.
    pub(crate) fn is_stopped(&mut self, waker: &Waker) -> bool {
        self.retry_state.as_deref_mut().is_some_and(|(retries, _)| retries.is_stopped(waker))
    }
}
