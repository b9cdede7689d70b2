//! What a call does after a failure, and after each wait.

use std::ops::ControlFlow::{self, Break, Continue};
use std::task::Waker;
use std::time::Duration;

use super::attempt::Attempt;
use super::erased::ErasedHooks;
use super::funding::{Funding, Plan, Token};
use super::inspected::Inspected;
use super::report;
use super::situation::{Situation, Times};
use super::step::{Step, Stop, StopBetween, Wait};
use crate::budget::{Outcome, Ticket};
use crate::error::Aborted;
use crate::failure::Chain;
use crate::policy::{Decision, Snapshot, Sources, StopReason};
use crate::scope::{Listener, current_limits};
use crate::time::Instant;

/// All that a first success does not need.
#[derive(Default)]
pub(super) struct Retries {
    /// The attempts that have started.
    pub(super) attempts: u32,
    /// The attempts since the last reset, and the turns that the budget skipped.
    pub(super) turns: u32,
    pub(super) times: Times,
    pub(super) funding: Funding,
    /// The text of the last error, for an `Aborted` to quote.
    last_text: Option<Box<str>>,
    was_cut: bool,
    listeners: Box<[Listener]>,
}

/// What a call could return if it ended in a wait.
#[derive(Clone, Copy)]
pub(super) struct CanReturn {
    /// The last attempt's result.
    pub(super) result: bool,
    /// An `Aborted`, or an error made from one.
    pub(super) aborted: bool,
}

impl Retries {
    pub(super) fn with_one_attempt() -> Self {
        Self { attempts: 1, turns: 1, ..Self::default() }
    }

    /// For a call whose first attempt met a shut breaker.
    pub(super) fn held_back(ticket: Ticket) -> Self {
        Self { funding: Funding::new(Some(ticket)), ..Self::default() }
    }

    /// Ends the call, or gives the wait before its next turn. `can_end_later` says whether it would
    /// have anything to return after that wait.
    pub(super) fn after_failure(
        &mut self,
        own: Sources<'_>,
        started: &mut Option<Instant>,
        can_end_later: bool,
        failed: &Inspected<'_>,
        hooks: &mut dyn ErasedHooks,
    ) -> ControlFlow<Stop, Wait> {
        let config = Snapshot::take(own.annotation);
        let sources = config.apply(own, Some(report::clash));
        let mut situation = Situation::new(sources, started, self.times.skipped);
        if hooks.has_progressed() || situation.has_outlasted_reset(self.times.attempt_began) {
            (self.turns, self.times.reset_at) = (1, situation.elapsed);
        }
        situation.apply_limits(self.times.reset_at);
        let (attempts, view, was_cut) = (self.attempts, failed.view(), failed.is_cut());

        // Classify the failure, and tell the budget of it.
        let chain = Chain::new(view);
        let class = failed.classify(sources, hooks, attempts, &chain);
        if failed.is_ordinary_response(class) {
            sources.budget().inspect(|budget| self.funding.record_success(budget));
            return Break(Stop { reason: StopReason::NonRetryable, attempts });
        }
        let mut paying_budget = None;
        if let Some(budget) = sources.budget() {
            budget.name(sources.annotation.name);
            let outcome = failed.outcome(class, attempts, &chain);
            self.funding.record(budget, outcome);
            // If the server answered well, and only its value is not ready, the retry is free.
            paying_budget = (!matches!(outcome, Some(Outcome::Success))).then_some(budget);
        }

        // Decide, and report.
        let pace = hooks.pace(&situation.policy, self.turns, class);
        let decision = situation.decide_at(pace, self.turns, class);
        let wait = allowed_wait(&situation, decision, hooks.can_repeat(), was_cut);
        let plan = wait
            .and_then(|wait| Plan::new(&situation, wait, paying_budget, can_end_later, was_cut));
        let Plan { wait, ticket, may_end_call } = match plan {
            Ok(plan) => plan,
            Err(reason) => {
                let stop = Stop { reason, attempts };
                failed.report_giving_up(sources.annotation, stop, &chain);
                return Break(stop);
            }
        };
        failed.report_retry(sources, hooks, attempts, wait, &chain);

        // Remember what the next turn needs.
        let may_abort = may_end_call || situation.policy.fields.has_timeout();
        if may_abort && matches!(failed, Inspected::Error(_)) {
            self.last_text = view.printable().map(|error| error.to_string().into());
        }
        (self.funding, self.was_cut) = (Funding::new(ticket), was_cut);
        Continue(Wait { duration: self.begin_wait(&situation, wait), may_end_call })
    }

    /// Starts the next attempt, skips it if the budget cannot fund it, or ends the call.
    pub(super) fn take_turn(
        &mut self,
        own: Sources<'_>,
        started: &mut Option<Instant>,
        can_return: CanReturn,
        drop_result: &mut dyn FnMut(),
    ) -> Step<StopBetween> {
        let config = Snapshot::take(own.annotation);
        let sources = config.apply(own, Some(report::clash));
        let mut situation = Situation::new(sources, started, self.times.skipped);
        situation.apply_limits(self.times.reset_at);
        self.stop_listening();
        self.turns = self.turns.saturating_add(1);

        // A call that must end but has nothing to return makes one last attempt, with no token.
        if let Some(reason) = situation.interruption() {
            self.funding.cancel();
            if let Some(stop) = self.stop_between(reason, can_return) {
                return Step::Stop(stop);
            }
        }
        match self.funding.take_token(&situation, self.attempts, self.turns) {
            Token::Granted => {}
            Token::Skipped(next_wait) => {
                report::skipped(sources.annotation.function());
                return Step::Wait(self.begin_wait(&situation, next_wait));
            }
            Token::Refused => {
                self.funding.cancel();
                let reason = StopReason::BudgetExhausted.unless_cut(self.was_cut);
                if let Some(stop) = self.stop_between(reason, can_return) {
                    report::skipped(sources.annotation.function());
                    return Step::Stop(stop);
                }
            }
        }
        // The error may hold something that the attempt needs, such as a pool's only connection.
        drop_result();
        Step::Attempt(self.begin_attempt(&situation))
    }

    /// Ends the call between attempts, unless it has nothing to return.
    fn stop_between(&self, reason: StopReason, can_return: CanReturn) -> Option<StopBetween> {
        let stop = Stop { reason, attempts: self.attempts };
        if can_return.result && reason != StopReason::TimedOut {
            return Some(StopBetween { stop, aborted: None });
        }
        can_return.aborted.then(|| {
            let text = self.last_text.clone();
            let aborted = if self.was_cut {
                Aborted::cut(self.attempts, text)
            } else {
                Aborted::new(reason, self.attempts, text)
            };
            StopBetween { stop, aborted: Some(aborted) }
        })
    }

    /// Counts an attempt that starts now.
    pub(super) fn begin_attempt(&mut self, situation: &Situation) -> Attempt {
        self.attempts = self.attempts.saturating_add(1);
        self.times.attempt_began = situation.elapsed;
        // A timeout grows with each attempt since the last reset, but not with a skipped turn.
        let step = self.attempts.min(self.turns);
        let (attempt, timeout) = situation.attempt(self.attempts, step);
        self.funding.begin_attempt(timeout);
        attempt
    }

    /// Notes that a wait begins, and gives the time that the driver really sleeps.
    fn begin_wait(&mut self, situation: &Situation, wait: Duration) -> Duration {
        self.funding.begin_wait(wait, situation.scope.skips_waits);
        if situation.scope.skips_waits {
            self.times.skipped = self.times.skipped.saturating_add(wait);
            return Duration::ZERO;
        }
        wait
    }

    #[cold]
    pub(super) fn after_success(&self, own: Sources<'_>) {
        // A call that only waited for a breaker has not failed.
        if self.attempts > 1 {
            report::recovered(own.annotation.function(), self.attempts);
        }
        let config = Snapshot::take(own.annotation);
        if let Some(budget) = config.apply(own, Some(report::clash)).budget() {
            self.funding.record_success(budget);
        }
    }

    /// The `Aborted` for an attempt that timed out. `retries` is `None` in a first attempt.
    pub(super) fn cut(retries: Option<&Self>, hint: Option<Duration>) -> Aborted {
        let (attempts, text) = retries.map_or((1, None), |it| (it.attempts, it.last_text.clone()));
        Aborted::cut(attempts, text).with_hint(hint)
    }

    pub(super) fn is_stopped(&mut self, waker: &Waker) -> bool {
        current_limits().poll_stopped(&mut self.listeners, waker)
    }

    /// Undoes `is_stopped`, once a wait is over.
    pub(super) fn stop_listening(&mut self) {
        self.listeners = Box::default();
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
