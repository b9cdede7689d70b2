//! The steps of a call. A driver asks before each attempt, and tells of each outcome.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use super::attempt::Attempt;
use super::failed::{Ending, Failed};
use super::hooks::Hooks;
use super::kept::Slot;
use super::report;
use super::verdict::Filters;
use crate::budget::{RetryBudget, Token};
use crate::error::Aborted;
use crate::failure::{Chain, Failure, FailureClass};
use crate::options::{Fields, Jitter, Keys, RetryEvent};
use crate::policy::{Decision, RetryPolicy, Sources, StopReason};
use crate::rare::Rare;
use crate::time::{Clock, after};

/// What a driver does next.
pub(crate) enum Step<T, E> {
    Attempt(Attempt),
    /// Wait, and then ask again.
    Wait(Duration),
    Stop(Ending<T, E>),
}

/// The parts of a call that its driver holds, and lends to the session for each step.
pub(crate) struct Caller<'a, T, E> {
    pub(crate) sources: Sources<'a>,
    pub(crate) hooks: &'a mut dyn Hooks<T, E>,
    /// The call returns a `RetryError`, which can hold an `Aborted` whatever `E` is.
    pub(crate) is_detailed: bool,
}

/// The state of one call. `K` holds its last result through a wait.
pub(crate) struct Session<K> {
    /// When the call began, if a limit needs to know.
    started: Option<Instant>,
    retries: Rare<Box<Retries<K>>>,
}

/// All that a first success does not need.
#[derive(Default)]
struct Retries<K> {
    /// The attempts that have started.
    attempts: u32,
    /// The same, and the turns that the budget skipped.
    turns: u32,
    funding: Funding,
    /// The last result, if the call could end in this wait.
    kept: K,
    /// The text of the last error, for an `Aborted` to quote.
    last_text: Option<Box<str>>,
    was_cut: bool,
}

/// How the next attempt, or the running one, is paid for.
#[derive(Default)]
enum Funding {
    #[default]
    Free,
    /// It needs a token when it is due.
    Needed,
    /// It has a token, which goes back if the call is dropped first.
    Reserved(Token),
    Paid,
}

impl<K> Default for Session<K> {
    #[inline]
    fn default() -> Self {
        Self { started: None, retries: Rare(None) }
    }
}

impl<K> Session<K> {
    /// The first attempt, if it can start without a merge. With nothing set at run time, this
    /// folds to a constant.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "out of line, it adds 40 instructions to every call")]
    pub(crate) fn start_at_once(&mut self, sources: Sources<'_>) -> Option<Attempt> {
        if self.retries.0.is_some() || sources.budget().is_some_and(RetryBudget::holds_back) {
            return None;
        }
        let limits = sources.known_limits()?;
        Some(self.first_attempt(limits, clock(sources.keys())))
    }

    /// Starts the clock, if one of the `limits` needs it.
    #[inline]
    fn first_attempt(&mut self, limits: &Fields, clock: Clock) -> Attempt {
        let ((needs_clock, timeout), mut deadline) = (limits.first_limits(), None);
        if needs_clock {
            let now = *self.started.insert(clock.now());
            deadline = timeout.map(|timeout| after(now, timeout));
        }
        Attempt { number: 1, deadline, clock }
    }

    /// Says whether an attempt starts now. Ask at the start of the call, and after each wait.
    pub(crate) fn before_attempt<T, E>(&mut self, caller: &mut Caller<'_, T, E>) -> Step<T, E>
    where
        K: Slot<Result<T, E>>,
    {
        if self.retries.0.is_none() {
            return self.begin(caller);
        }
        let (policy, elapsed) = (caller.sources.merge(), self.elapsed(caller));
        let retries = self.retries.0.get_or_insert_default();
        // The wait was chosen to fit, but a busy runtime can poll the call late.
        if let Some(reason) = overdue(&policy, elapsed)
            && let Some(ending) = retries.end_in_wait(caller, reason)
        {
            return Step::Stop(ending);
        }
        retries.turns = retries.turns.saturating_add(1);
        if !retries.pay(&policy)
            && let Some(step) = retries.skip(caller, &policy, elapsed)
        {
            return step;
        }
        // The error may hold something that the attempt needs, such as a pool's only connection.
        drop(retries.kept.take());
        retries.attempts = retries.attempts.saturating_add(1);
        let (number, clock) = (retries.attempts, clock(caller.sources.keys()));
        let timeout = policy.fields.timeout(number, elapsed);
        let deadline = self.started.zip(timeout).map(|(at, timeout)| after(at + elapsed, timeout));
        Step::Attempt(Attempt { number, deadline, clock })
    }

    /// Validates the policy, and starts the clock if it has a time limit.
    fn begin<T, E>(&mut self, caller: &mut Caller<'_, T, E>) -> Step<T, E>
    where
        K: Slot<Result<T, E>>,
    {
        let (sources, fields) = (caller.sources, caller.sources.fields());
        if let Err(invalid) = sources.validate(&fields) {
            let failed = Failed::aborted(invalid.into(), caller.hooks);
            return Step::Stop(give_up(caller, failed, StopReason::InvalidOptions, 0));
        }
        let first = self.first_attempt(&fields, clock(sources.keys()));
        if sources.budget().is_some_and(RetryBudget::holds_back) {
            self.retries.0.get_or_insert_default().funding = Funding::Needed;
            return self.before_attempt(caller);
        }
        Step::Attempt(first)
    }

    #[inline]
    pub(crate) fn after_success(&self, sources: Sources<'_>) {
        if let Some(budget) = sources.budget() {
            budget.record_success(self.was_paid());
        }
    }

    /// The failure of an attempt that its timeout cut.
    pub(crate) fn cut<T, E>(&self, hooks: &mut dyn Hooks<T, E>) -> Failed<T, E> {
        let (attempts, text) =
            (self.retries.0.as_ref()).map_or((1, None), |it| (it.attempts, it.last_text.clone()));
        Failed::aborted(Aborted::new(StopReason::TimedOut, attempts, text), hooks)
    }

    /// Ends the call, or gives the wait before its next turn.
    pub(crate) fn after_failure<T, E>(
        &mut self,
        caller: &mut Caller<'_, T, E>,
        failed: Failed<T, E>,
    ) -> ControlFlow<Ending<T, E>, Duration>
    where
        K: Slot<Result<T, E>>,
    {
        let (policy, elapsed) = (caller.sources.merge(), self.elapsed(caller));
        let (attempt, turn) = self.retries.0.as_ref().map_or((1, 1), |it| (it.attempts, it.turns));
        let view = failed.view(caller.hooks.inspector());
        let chain = Chain::new(view);
        let class = failed.classify(&Filters::of(caller.sources), caller.hooks, attempt, &chain);

        // A 404 is an answer like any other, unless the policy asks to retry it.
        if matches!(&failed, Failed::Response(_, status) if status.can_be_overruled())
            && class == FailureClass::NonRetryable
        {
            self.after_success(caller.sources);
            return Break(failed.into_ending(
                StopReason::NonRetryable,
                attempt,
                caller.hooks.inspector(),
            ));
        }
        let was_cut = matches!(failed, Failed::Aborted(..));
        let budget = policy.budget().filter(|_| !matches!(failed, Failed::NotReady(_)));
        if let Some(budget) = budget {
            budget.record_failure(if was_cut { FailureClass::TimedOut } else { class });
        }

        let decision = match decide(&policy, turn, elapsed, class) {
            Decision::Stop(StopReason::Cancelled) => Err(StopReason::Cancelled),
            Decision::Stop(StopReason::NonRetryable) => Err(StopReason::NonRetryable),
            _ if !caller.hooks.can_repeat() => Err(cut_or(was_cut, StopReason::NonRetryable)),
            Decision::Stop(limit) => Err(cut_or(was_cut, limit)),
            Decision::Wait(wait) => (Funding::for_retry(budget).map(|funding| (wait, funding)))
                .ok_or(cut_or(was_cut, StopReason::BudgetExhausted)),
        };
        let (wait, funding) = match decision {
            Ok(retry) => retry,
            Err(reason) => return Break(give_up(caller, failed, reason, attempt)),
        };

        let (function, failure_type) = (caller.sources.annotation.function(), failed.name(&chain));
        let event = RetryEvent { function, attempt, wait, failure_type, error: None };
        failed.report_retry(caller.sources, caller.hooks, event);

        let may_end = may_end_in_wait(&policy.fields, caller.sources.keys(), &funding);
        let retries = self.retries.0.get_or_insert_default();
        if (may_end || policy.fields.has_timeout()) && matches!(failed, Failed::Error(_)) {
            retries.last_text = view.printable().map(|error| error.to_string().into());
        }
        if let Some(result) = failed.into_result().filter(|_| may_end) {
            retries.kept.put(result);
        }
        (retries.attempts, retries.turns) = (attempt, turn);
        (retries.funding, retries.was_cut) = (funding, was_cut);
        Continue(wait)
    }

    fn elapsed<T, E>(&self, caller: &Caller<'_, T, E>) -> Duration {
        let since = |started| clock(caller.sources.keys()).now().saturating_duration_since(started);
        self.started.map_or(Duration::ZERO, since)
    }

    fn was_paid(&self) -> bool {
        self.retries.0.as_ref().is_some_and(|retries| matches!(retries.funding, Funding::Paid))
    }
}

impl Funding {
    /// `None` if the budget fails fast, and is empty.
    fn for_retry(budget: Option<&RetryBudget>) -> Option<Self> {
        match budget {
            Some(budget) if budget.fails_fast() => budget.reserve().map(Self::Reserved),
            Some(_) => Some(Self::Needed),
            None => Some(Self::Free),
        }
    }
}

impl<K> Retries<K> {
    /// Whether the attempt that is due is paid for.
    fn pay(&mut self, policy: &RetryPolicy) -> bool {
        let token = match (std::mem::take(&mut self.funding), policy.budget()) {
            (Funding::Reserved(token), _) => Some(token),
            (Funding::Needed, Some(budget)) => budget.reserve(),
            _ => return true,
        };
        self.funding = token.map_or(Funding::Needed, |token| {
            token.spend();
            Funding::Paid
        });
        matches!(self.funding, Funding::Paid)
    }

    /// Passes over a turn that the budget cannot fund. `None` if it is the last and the call would
    /// then have no error to return, so that the attempt must run after all.
    fn skip<T, E>(
        &mut self,
        caller: &mut Caller<'_, T, E>,
        policy: &RetryPolicy,
        elapsed: Duration,
    ) -> Option<Step<T, E>>
    where
        K: Slot<Result<T, E>>,
    {
        if !policy.budget().is_some_and(RetryBudget::fails_fast)
            && let Decision::Wait(wait) =
                decide(policy, self.turns, elapsed, FailureClass::Retryable)
        {
            return Some(Step::Wait(wait));
        }
        self.end_in_wait(caller, cut_or(self.was_cut, StopReason::BudgetExhausted)).map(Step::Stop)
    }

    /// Ends the call between attempts, unless it has no error to return.
    fn end_in_wait<T, E>(
        &mut self,
        caller: &mut Caller<'_, T, E>,
        reason: StopReason,
    ) -> Option<Ending<T, E>>
    where
        K: Slot<Result<T, E>>,
    {
        let failed = match self.kept.take().filter(|_| reason != StopReason::TimedOut) {
            Some(Ok(value)) => Failed::NotReady(value),
            Some(Err(error)) => Failed::Error(error),
            // The error could not be kept, and another attempt will give a real one.
            None if reason == StopReason::BudgetExhausted && self.attempts > 0 => return None,
            None => {
                let aborted = Aborted::new(reason, self.attempts, self.last_text.clone());
                Failed::aborted(aborted, caller.hooks)
            }
        };
        let can_return = caller.is_detailed || !matches!(failed, Failed::Aborted(_, None));
        can_return.then(|| give_up(caller, failed, reason, self.attempts))
    }
}

#[inline]
fn clock(keys: &Keys) -> Clock {
    if keys.blocking { Clock::System } else { Clock::Tokio }
}

/// Gives the pure decision its randomness.
fn decide(policy: &RetryPolicy, turn: u32, elapsed: Duration, class: FailureClass) -> Decision {
    let seed = policy.sources().highest(|values| values.jitter_seed);
    let draw = if policy.jitter() == Jitter::None { 1.0 } else { Jitter::draw(seed, turn) };
    policy.decide(turn, elapsed, class, draw)
}

/// A cut attempt outranks the limit that allows no other.
fn cut_or(was_cut: bool, limit: StopReason) -> StopReason {
    if was_cut { StopReason::TimedOut } else { limit }
}

/// The time limit that has passed, if one has. A blocking call's `total_timeout` is an expiration.
fn overdue(policy: &RetryPolicy, elapsed: Duration) -> Option<StopReason> {
    let has_passed = |limit: Option<Duration>| limit.is_some_and(|limit| elapsed >= limit);
    if has_passed(policy.total_timeout()) && !policy.sources().keys().blocking {
        return Some(StopReason::TimedOut);
    }
    has_passed(policy.fields.time_limit()).then_some(StopReason::Expired)
}

/// Whether the call may have to return its last result before another attempt starts.
fn may_end_in_wait(fields: &Fields, keys: &Keys, funding: &Funding) -> bool {
    let expires = fields.expiration().is_some() || keys.blocking && fields.time_limit().is_some();
    expires || matches!(funding, Funding::Needed)
}

fn give_up<T, E>(
    caller: &mut Caller<'_, T, E>,
    failed: Failed<T, E>,
    reason: StopReason,
    attempts: u32,
) -> Ending<T, E> {
    let inspector = caller.hooks.inspector();
    let failure_type = failed.name(&Chain::new(failed.view(inspector)));
    report::giving_up(caller.sources.annotation.function(), attempts, failure_type, reason);
    failed.into_ending(reason, attempts, inspector)
}
