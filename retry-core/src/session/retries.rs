//! What a call remembers once it has had to wait, and the turn that follows each wait.

use std::time::Duration;

use super::attempt::Attempt;
use super::caller::{Caller, Step};
use super::failed::{Ending, Failed};
use super::kept::Slot;
use super::report;
use super::situation::{Situation, Times};
use crate::budget::{Outcome, Ticket, Turn};
use crate::error::Aborted;
use crate::failure::FailureClass;
use crate::options::Annotation;
use crate::policy::{Decision, StopReason};
use crate::scope::Listener;
use crate::time::{Clock, Instant, after};

/// An attempt is prompt, and so met no queue, if it takes less than its timeout divided by this.
const PROMPT_DIVISOR: u32 = 4;

/// All that a first success does not need.
#[derive(Default)]
pub(super) struct Retries<Keep> {
    /// The attempts that have started.
    pub(super) attempts: u32,
    /// The attempts since the last reset, and the turns that the budget skipped.
    pub(super) turns: u32,
    pub(super) times: Times,
    /// Present if the next attempt needs a token, or the running one had one.
    pub(super) ticket: Option<Ticket>,
    /// Until when a success of that attempt counts as prompt.
    pub(super) prompt_until: Option<Instant>,
    /// The last result, if the call could end in this wait.
    pub(super) kept: Keep,
    /// The text of the last error, for an `Aborted` to quote.
    pub(super) last_text: Option<Box<str>>,
    pub(super) was_cut: bool,
    pub(super) listeners: Box<[Listener]>,
}

impl<Keep> Retries<Keep> {
    /// Starts the next attempt, skips it if the budget cannot fund it, or ends the call.
    pub(super) fn take_turn<T, E>(
        &mut self,
        caller: &mut Caller<'_, T, E>,
        situation: &Situation,
    ) -> Step<T, E>
    where
        Keep: Slot<Result<T, E>>,
    {
        self.listeners = Box::default();
        let interruption = situation.interruption();
        if let Some(ending) = interruption.and_then(|reason| self.end_in_wait(caller, reason)) {
            return Step::Stop(ending);
        }
        self.turns = self.turns.saturating_add(1);
        if interruption.is_some() {
            // The call must end and has no error to end with, so it makes one last attempt.
            self.ticket = None;
        }
        if let Some(step) = self.fund_or_skip(caller, situation) {
            return step;
        }
        // The error may hold something that the attempt needs, such as a pool's only connection.
        drop(self.kept.take());
        Step::Attempt(self.begin_attempt(situation))
    }

    /// Counts an attempt that starts now.
    pub(super) fn begin_attempt(&mut self, situation: &Situation) -> Attempt {
        self.attempts = self.attempts.saturating_add(1);
        self.times.attempt_began = situation.elapsed;
        // A timeout grows with each attempt since the last reset, but not with a skipped turn.
        let step = self.attempts.min(self.turns);
        let (attempt, timeout) = situation.attempt(self.attempts, step);
        let prompt = timeout.filter(|_| self.ticket.is_some()).map(|it| it / PROMPT_DIVISOR);
        self.prompt_until = prompt.map(|prompt| after(Clock::Runtime.now(), prompt));
        attempt
    }

    /// Asks the budget for this turn's token. Gives a wait or an ending if the turn is skipped, and
    /// `None` if the attempt runs.
    fn fund_or_skip<T, E>(
        &mut self,
        caller: &mut Caller<'_, T, E>,
        situation: &Situation,
    ) -> Option<Step<T, E>>
    where
        Keep: Slot<Result<T, E>>,
    {
        // A new config may have taken the budget away.
        let ticket = self.ticket.take().filter(|it| situation.policy.budget() == Some(it.budget()));
        let ticket = self.ticket.insert(ticket?);
        let next_wait = match situation.decide(self.turns, FailureClass::Retryable) {
            Decision::Wait(wait) if !ticket.budget().fails_fast() => Some(wait),
            _ => None,
        };
        if ticket.fund(Turn { is_first: self.attempts == 0, is_last: next_wait.is_none() }) {
            return None;
        }
        if let Some(wait) = next_wait {
            report::skipped(caller.sources.annotation.function());
            return Some(Step::Wait(self.begin_wait(situation, wait)));
        }
        let ending = self.end_in_wait(caller, StopReason::BudgetExhausted.unless_cut(self.was_cut));
        // With no error to return, the call makes its last attempt after all, and earns no refund.
        self.ticket = None;
        let ending = ending?;
        report::skipped(caller.sources.annotation.function());
        Some(Step::Stop(ending))
    }

    /// Ends the call between attempts, unless it has no error to return.
    fn end_in_wait<T, E>(
        &mut self,
        caller: &mut Caller<'_, T, E>,
        reason: StopReason,
    ) -> Option<Ending<T, E>>
    where
        Keep: Slot<Result<T, E>>,
    {
        let failed = match self.kept.take().filter(|_| reason != StopReason::TimedOut) {
            Some(Ok(value)) => Failed::NotReady(value),
            Some(Err(error)) => Failed::Error(error),
            None => {
                let why = if self.was_cut { StopReason::TimedOut } else { reason };
                Failed::aborted(
                    Aborted::new(why, self.attempts, self.last_text.clone()),
                    caller.hooks,
                )
            }
        };
        let can_return = caller.is_detailed || !matches!(failed, Failed::Aborted(_, None));
        can_return.then(|| caller.give_up(failed, reason, self.attempts))
    }

    /// Notes that a wait begins, and gives the time that the driver really sleeps.
    pub(super) fn begin_wait(&mut self, situation: &Situation, wait: Duration) -> Duration {
        if let Some(ticket) = &mut self.ticket {
            ticket.before_wait(wait);
        }
        if situation.scope.skips_waits {
            self.ticket.iter().for_each(|ticket| ticket.skip_time(wait));
            self.times.skipped = self.times.skipped.saturating_add(wait);
            return Duration::ZERO;
        }
        wait
    }

    #[cold]
    pub(super) fn report_success(&self, annotation: &Annotation) {
        // A call that only waited for a breaker has not failed.
        if self.attempts > 1 {
            report::recovered(annotation.function(), self.attempts);
        }
    }

    /// Tells the budget of a success, if it funded the attempt.
    pub(super) fn record_recovery(&self) -> bool {
        let Some(ticket) = &self.ticket else { return false };
        let prompt = self.prompt_until.is_some_and(|limit| Clock::Runtime.now() <= limit);
        ticket.record(Outcome::Recovery { prompt });
        true
    }
}
