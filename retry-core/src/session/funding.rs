//! How a call pays its budget for a retry.

use std::time::Duration;

use super::situation::Situation;
use crate::budget::{Outcome, RetryBudget, Ticket, Turn};
use crate::failure::FailureClass;
use crate::policy::{Decision, StopReason};
use crate::time::{Clock, Instant, after};

/// An attempt is prompt, and so met no queue, if it takes less than its timeout divided by this.
const PROMPT_DIVISOR: u32 = 4;

/// The wait before a retry, and how the retry is paid for.
pub(super) struct Plan {
    pub(super) wait: Duration,
    /// Present if a budget pays.
    pub(super) ticket: Option<Ticket>,
    /// Whether the call could end with no further attempt, and so needs its last result.
    pub(super) may_end_call: bool,
}

impl Plan {
    /// `can_end_later` says whether the call would have an error to return after the wait. If not,
    /// it takes its token now.
    pub(super) fn new(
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
        Ok(Self { wait, ticket, may_end_call: may_be_refused || situation.may_interrupt() })
    }
}

/// The budget's answer for one turn.
pub(super) enum Token {
    /// The attempt may start.
    Granted,
    /// There is no token, and the next turn comes after this wait.
    Skipped(Duration),
    /// There is no token, and this turn was the last.
    Refused,
}

/// One attempt's dealings with the budget, from the wait before it to its outcome.
#[derive(Default)]
pub(super) struct Funding {
    /// Present if the next attempt needs a token, or the running one had one.
    ticket: Option<Ticket>,
    /// Until when a success of that attempt counts as prompt.
    prompt_until: Option<Instant>,
}

impl Funding {
    pub(super) fn new(ticket: Option<Ticket>) -> Self {
        Self { ticket, prompt_until: None }
    }

    /// Leaves the budget. The attempt then needs no token, and earns no refund.
    pub(super) fn cancel(&mut self) {
        self.ticket = None;
    }

    /// `is_skipped` says that a scope skips the wait, so the clock will not move.
    pub(super) fn begin_wait(&mut self, wait: Duration, is_skipped: bool) {
        if let Some(ticket) = &mut self.ticket {
            ticket.before_wait(wait);
            if is_skipped {
                ticket.skip_time(wait);
            }
        }
    }

    /// Takes a token for turn number `turn`, if it needs one.
    pub(super) fn take_token(&mut self, situation: &Situation, attempts: u32, turn: u32) -> Token {
        // A new config may have taken the budget away.
        self.ticket.take_if(|it| situation.policy.budget() != Some(it.budget()));
        let Some(ticket) = &mut self.ticket else { return Token::Granted };
        let next_wait = match situation.decide(turn, FailureClass::Retryable) {
            Decision::Wait(wait) if !ticket.budget().fails_fast() => Some(wait),
            _ => None,
        };
        let is_funded = ticket.fund(Turn { is_first: attempts == 0, is_last: next_wait.is_none() });
        if is_funded { Token::Granted } else { next_wait.map_or(Token::Refused, Token::Skipped) }
    }

    pub(super) fn begin_attempt(&mut self, timeout: Option<Duration>) {
        let prompt = timeout.filter(|_| self.ticket.is_some()).map(|it| it / PROMPT_DIVISOR);
        self.prompt_until = prompt.map(|prompt| after(Clock::Runtime.now(), prompt));
    }

    /// Tells the budget that the server answered. That is a recovery if the attempt had a token.
    pub(super) fn record_success(&self, budget: &RetryBudget) {
        let Some(ticket) = &self.ticket else { return budget.record(Outcome::Success) };
        let prompt = self.prompt_until.is_some_and(|limit| Clock::Runtime.now() <= limit);
        ticket.record(Outcome::Recovery { prompt });
    }

    /// Tells the budget of an attempt that is not a success for the call.
    pub(super) fn record(&mut self, budget: &RetryBudget, outcome: Option<Outcome>) {
        if let Some(Outcome::Success) = outcome {
            return self.record_success(budget);
        }
        self.cancel();
        if let Some(outcome) = outcome {
            budget.record(outcome);
        }
    }
}
