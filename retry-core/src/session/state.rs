//! The steps of a call. A driver asks before each attempt, and tells of each outcome.

#![expect(clippy::inline_always, reason = "a first success must fold into the function's own code")]

use std::ops::ControlFlow::{self, Break, Continue};
use std::task::Waker;
use std::time::Duration;

use super::attempt::Attempt;
use super::caller::{Caller, Step};
use super::failed::{Ending, Failed};
use super::hooks::Hooks;
use super::kept::Slot;
use super::retries::Retries;
use super::situation::{Situation, Times};
use super::verdict::Filters;
use crate::budget::{Outcome, RetryBudget, Ticket};
use crate::error::Aborted;
use crate::failure::Chain;
use crate::options::{FirstLimits, Keys, RetryEvent};
use crate::policy::{Decision, Snapshot, Sources, StopReason};
use crate::rare::Rare;
use crate::scope::{current_deadline, current_limits};
use crate::time::{Instant, after};

/// The state of one call. `Keep` holds its last result through a wait.
pub struct Session<Keep> {
    /// When the call began, if a limit needs to know.
    pub(super) started: Option<Instant>,
    pub(super) retries: Rare<Box<Retries<Keep>>>,
}

impl<Keep> Default for Session<Keep> {
    #[inline]
    fn default() -> Self {
        Self { started: None, retries: Rare::default() }
    }
}

impl<Keep: Default> Session<Keep> {
    /// The first attempt, unless the call has already waited, needs a merge, or meets a shut breaker.
    #[inline(always)]
    pub(crate) fn start_at_once(&mut self, sources: Sources<'_>) -> Option<Attempt> {
        if self.has_retry_state() {
            return None;
        }
        #[cfg(feature = "config")]
        if let Some((link, summary)) = sources.annotation.summary() {
            return self.start_configured(sources, link, summary);
        }
        let limits = sources.known_limits()?;
        if sources.budget().is_some_and(RetryBudget::is_shut) {
            return None;
        }
        Some(self.first_attempt(limits, sources.keys()))
    }

    /// True from the call's first wait or shut breaker until it ends.
    #[inline]
    pub(crate) fn has_retry_state(&self) -> bool {
        self.retries.is_some()
    }

    /// Starts the clock, if one of the `limits` needs it.
    #[inline(always)]
    pub(super) fn first_attempt(&mut self, limits: FirstLimits, keys: &Keys) -> Attempt {
        let mut deadline = None;
        if limits.needs_clock {
            let now = *self.started.insert(keys.clock().now());
            deadline = limits.timeout.map(|timeout| after(now, timeout));
        }
        // Only a body that asks for its timeout needs the scope's deadline.
        Attempt::new(1, deadline, keys.attempt.then(current_deadline).flatten(), keys.clock())
    }

    /// The first attempt of a policy that is known to be valid, whatever a breaker says.
    pub(crate) fn start_unchecked(&mut self, sources: Sources<'_>) -> Attempt {
        self.first_attempt(sources.fields().first_limits(), sources.keys())
    }

    /// Says whether an attempt starts now. Ask at the start of the call, and after each wait.
    pub(crate) fn before_attempt<T, E>(&mut self, caller: &mut Caller<'_, T, E>) -> Step<T, E>
    where
        Keep: Slot<Result<T, E>>,
    {
        let config = Snapshot::take(caller.sources.annotation);
        let caller = &mut caller.under(&config);
        let sources = caller.sources;
        if !self.has_retry_state() {
            let fields = sources.fields();
            if let Err(invalid) = sources.validate(&fields) {
                let failed = Failed::aborted(invalid.into(), caller.hooks);
                return Step::Stop(caller.give_up(failed, StopReason::InvalidOptions, 0));
            }
            let first = self.first_attempt(fields.first_limits(), sources.keys());
            let Some(shut) = sources.budget().filter(|it| it.is_shut()) else {
                return Step::Attempt(first);
            };
            self.retries.get_or_insert_default().ticket = Some(shut.ticket());
        }
        let retries = self.retries.get_or_insert_default();
        let mut situation = Situation::new(sources, &mut self.started, retries.times.skipped);
        situation.apply_limits(retries.times.reset_at);
        retries.take_turn(caller, &situation)
    }

    #[inline(always)]
    pub(crate) fn after_success(&self, sources: Sources<'_>) {
        if let Some(retries) = &*self.retries {
            retries.report_success(sources.annotation);
        }
        #[cfg(feature = "config")]
        if let Some((link, summary)) = sources.annotation.summary() {
            return self.credit_configured(sources, link, summary);
        }
        self.credit_success(sources);
    }

    /// Tells the budget that the server answered.
    #[inline]
    pub(super) fn credit_success(&self, sources: Sources<'_>) {
        if let Some(budget) = sources.budget() {
            self.tell_budget_of_success(budget);
        }
    }

    /// The failure of an attempt that its timeout cut.
    pub(crate) fn cut<T, E>(
        &self,
        hooks: &mut dyn Hooks<T, E>,
        hint: Option<Duration>,
    ) -> Failed<T, E> {
        let text = self.retries.as_ref().and_then(|it| it.last_text.clone());
        let cut = Aborted::new(StopReason::TimedOut, self.counts().0, text);
        Failed::aborted(cut.with_hint(hint), hooks)
    }

    /// Ends the call, or gives the wait before its next turn.
    pub(crate) fn after_failure<T, E>(
        &mut self,
        caller: &mut Caller<'_, T, E>,
        failed: Failed<T, E>,
    ) -> ControlFlow<Ending<T, E>, Duration>
    where
        Keep: Slot<Result<T, E>>,
    {
        let config = Snapshot::take(caller.sources.annotation);
        let caller = &mut caller.under(&config);
        let (attempt, mut turn, mut times) = self.counts();
        let mut situation = Situation::new(caller.sources, &mut self.started, times.skipped);
        if caller.hooks.has_progressed() || situation.has_outlasted_reset(times.attempt_began) {
            (turn, times.reset_at) = (1, situation.elapsed);
        }
        situation.apply_limits(times.reset_at);

        // Classify the failure, and tell the budget of it.
        let inspector = caller.hooks.inspector();
        let view = failed.view(inspector);
        let chain = Chain::new(view);
        let class = failed.classify(&Filters::of(caller.sources), caller.hooks, attempt, &chain);
        if failed.is_ordinary_response(class) {
            self.credit_success(caller.sources);
            return Break(failed.into_ending(StopReason::NonRetryable, attempt, inspector));
        }
        let function = caller.sources.annotation.name;
        let mut paying_budget = None;
        if let Some(budget) = caller.sources.budget() {
            budget.name(function);
            let is_free = self.tell_budget(budget, failed.outcome(class, attempt, &chain));
            paying_budget = (!is_free).then_some(budget);
        }

        // Decide, and report.
        let was_cut = matches!(failed, Failed::Aborted(..));
        let pace = caller.hooks.pace(&situation.policy, turn, class);
        let decision = situation.decide_at(pace, turn, class);
        let wait = allowed_wait(&situation, decision, caller.hooks.can_repeat(), was_cut);
        let can_end_later = Keep::HAS_ROOM || caller.can_abort();
        let plan = wait
            .and_then(|wait| Plan::new(&situation, wait, paying_budget, can_end_later, was_cut));
        let Plan { wait, ticket, may_end_in_wait } = match plan {
            Ok(plan) => plan,
            Err(reason) => return Break(caller.give_up(failed, reason, attempt)),
        };
        let failure_type = failed.name(&chain);
        let event = RetryEvent { function, attempt, wait, failure_type, error: None };
        failed.report_retry(caller.sources, caller.hooks, &event);

        // Remember what the next turn needs.
        let retries = self.retries.get_or_insert_default();
        let may_abort = may_end_in_wait || situation.policy.fields.has_timeout();
        if may_abort && matches!(failed, Failed::Error(_)) {
            retries.last_text = view.printable().map(|error| error.to_string().into());
        }
        if let Some(result) = failed.into_result().filter(|_| may_end_in_wait) {
            retries.kept.put(result);
        }
        (retries.attempts, retries.turns, retries.times) = (attempt, turn, times);
        (retries.ticket, retries.was_cut) = (ticket, was_cut);
        Continue(retries.begin_wait(&situation, wait))
    }

    /// Gives up the call's place in the budget, and any token, since its future may live on.
    pub(crate) fn end(&mut self) {
        *self.retries = None;
    }

    /// Whether the scope has stopped. If not, it wakes `waker` when it may have.
    pub(crate) fn is_stopped(&mut self, waker: &Waker) -> bool {
        let scope = current_limits();
        self.retries.as_mut().is_some_and(|it| scope.poll_stopped(&mut it.listeners, waker))
    }

    /// The number of the latest attempt, its turn, and the times.
    pub(super) fn counts(&self) -> (u32, u32, Times) {
        let first = (1, 1, Times::default());
        self.retries.as_ref().map_or(first, |it| (it.attempts, it.turns, it.times))
    }

    /// Tells the budget of an attempt that is not a success for the call. True if a retry of it is
    /// free: the server answered well, and only its value is not ready.
    fn tell_budget(&mut self, budget: &RetryBudget, outcome: Option<Outcome>) -> bool {
        if let Some(Outcome::Success) = outcome {
            self.tell_budget_of_success(budget);
            return true;
        }
        if let Some(retries) = &mut *self.retries {
            retries.ticket = None;
        }
        if let Some(outcome) = outcome {
            budget.record(outcome);
        }
        false
    }

    #[inline]
    fn tell_budget_of_success(&self, budget: &RetryBudget) {
        if !self.retries.as_ref().is_some_and(|retries| retries.record_recovery()) {
            budget.record(Outcome::Success);
        }
    }
}

/// Adds to the pure decision what it cannot know: whether the request can be sent again, and
/// whether the scope has stopped.
fn allowed_wait(
    situation: &Situation,
    decision: Decision,
    can_repeat: bool,
    was_cut: bool,
) -> Result<Duration, StopReason> {
    match decision {
        Decision::Stop(veto @ (StopReason::Cancelled | StopReason::NonRetryable)) => Err(veto),
        _ if !can_repeat => Err(StopReason::NonRetryable.unless_cut(was_cut)),
        Decision::Stop(limit) => Err(limit.unless_cut(was_cut)),
        Decision::Wait(_) if situation.scope.has_stopped() => Err(StopReason::Cancelled),
        Decision::Wait(wait) => Ok(wait),
    }
}

/// The wait before a retry, and how the retry is paid for.
struct Plan {
    wait: Duration,
    /// Present if a budget pays.
    ticket: Option<Ticket>,
    /// Whether the call could end with no further attempt, and so needs its last result.
    may_end_in_wait: bool,
}

impl Plan {
    /// `can_end_later` says whether the call would have an error to return after the wait. If not,
    /// it takes its token now.
    fn new(
        situation: &Situation,
        wait: Duration,
        budget: Option<&RetryBudget>,
        can_end_later: bool,
        was_cut: bool,
    ) -> Result<Self, StopReason> {
        let mut ticket = budget.map(RetryBudget::ticket);
        let pays_now = budget.is_some_and(|it| it.fails_fast() || !can_end_later);
        if pays_now && !ticket.as_mut().is_some_and(Ticket::reserve) {
            return Err(StopReason::BudgetExhausted.unless_cut(was_cut));
        }
        let may_be_refused = ticket.is_some() && !pays_now && situation.has_last_turn();
        Ok(Self { wait, ticket, may_end_in_wait: may_be_refused || situation.may_interrupt() })
    }
}
