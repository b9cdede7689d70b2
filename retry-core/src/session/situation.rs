//! A call's policy and clock at one moment.

use std::time::Duration;

use super::attempt::Attempt;
use super::hooks::Pace;
use crate::failure::FailureClass;
use crate::options::Jitter;
use crate::policy::{Decision, RetryPolicy, Sources, StopReason};
use crate::scope::{Limits, current_limits};
use crate::time::{Clock, Instant, after, sooner};

/// How much of a call's time is gone.
#[derive(Clone, Copy, Default)]
pub(super) struct Times {
    /// The waits that a scope skipped, which count as elapsed.
    pub(super) skipped: Duration,
    /// The elapsed time at which the last attempt began.
    pub(super) attempt_began: Duration,
    /// The elapsed time from which `expiration` counts.
    pub(super) reset_at: Duration,
}

/// The policy as it is merged now, and the scope that tightens it.
pub(super) struct Situation {
    pub(super) policy: RetryPolicy,
    pub(super) scope: Limits,
    pub(super) elapsed: Duration,
    clock: Clock,
    /// If not, `total_timeout` acts as `expiration`.
    can_cut: bool,
}

impl Situation {
    /// Reads the clock only if some limit needs it, and notes in `started` when one first does.
    pub(super) fn new(
        sources: Sources<'_>,
        started: &mut Option<Instant>,
        skipped: Duration,
    ) -> Self {
        let (policy, mut scope, clock) =
            (sources.merge(), current_limits(), sources.keys().clock());
        let mut elapsed = skipped;
        if policy.fields.needs_clock() || scope.deadline.is_some() {
            let now = clock.now();
            elapsed =
                elapsed.saturating_add(now.saturating_duration_since(*started.get_or_insert(now)));
            // The clock did not move in a skipped wait, so the deadline comes nearer instead.
            scope.deadline = scope.deadline.map(|it| it.checked_sub(skipped).unwrap_or(now));
        }
        let can_cut = !sources.keys().blocking && !sources.keys().by_hand;
        Self { policy, scope, elapsed, clock, can_cut }
    }

    /// Moves `expiration` to count from the last reset, and lets the scope tighten the limits.
    pub(super) fn apply_limits(&mut self, reset_at: Duration) {
        let fields = &mut self.policy.fields;
        fields.postpone_expiration(reset_at);
        let left = self.scope.deadline.map(|it| it.saturating_duration_since(self.clock.now()));
        fields.expiration =
            Some(sooner(fields.expiration(), left.map(|left| self.elapsed.saturating_add(left))));
        fields.maximum_attempts =
            Some(sooner(fields.maximum_attempts(), self.scope.maximum_attempts));
    }

    /// Whether an attempt that began at the elapsed time `began` has run for `reset_after`.
    pub(super) fn has_outlasted_reset(&self, began: Duration) -> bool {
        self.policy.reset_after().is_some_and(|limit| self.elapsed.saturating_sub(began) >= limit)
    }

    /// Gives the pure decision its time and its randomness.
    pub(super) fn decide(&self, turn: u32, class: FailureClass) -> Decision {
        self.decide_at(Pace::Policy, turn, class)
    }

    /// The same, at the pace that a protocol sets.
    pub(super) fn decide_at(&self, pace: Pace, turn: u32, class: FailureClass) -> Decision {
        let draw = if self.policy.jitter() == Jitter::None { 1.0 } else { self.policy.draw(turn) };
        let backoff = if let Pace::Backoff(backoff) = pace { Some(backoff) } else { None };
        match (self.policy.decide_with(backoff, turn, self.elapsed, class, draw), pace) {
            (Decision::Wait(_), Pace::Throttled) => Decision::Stop(StopReason::BudgetExhausted),
            // The call may have begun under a config that it cannot do without, and must not spin.
            #[cfg(feature = "config")]
            (Decision::Wait(_), Pace::Policy) if self.policy.fields.fault().is_some() => {
                Decision::Stop(StopReason::InvalidOptions)
            }
            (decision, _) => decision,
        }
    }

    /// Why a wait ends the call: the scope has stopped, or the call was polled past a time limit.
    pub(super) fn interruption(&self) -> Option<StopReason> {
        let has_passed = |limit: Option<Duration>| limit.is_some_and(|it| self.elapsed >= it);
        if self.scope.has_stopped() {
            Some(StopReason::Cancelled)
        } else if has_passed(self.policy.total_timeout()) && self.can_cut {
            Some(StopReason::TimedOut)
        } else {
            has_passed(self.policy.fields.time_limit()).then_some(StopReason::Expired)
        }
    }

    /// Whether some limit makes one of the call's turns the last.
    pub(super) fn has_last_turn(&self) -> bool {
        self.policy.maximum_attempts().is_some() || self.policy.fields.time_limit().is_some()
    }

    /// Whether an interruption would need the last result. A timeout does not.
    pub(super) fn may_interrupt(&self) -> bool {
        let uncut_limit = self.policy.total_timeout().filter(|_| !self.can_cut);
        self.scope.can_stop() || self.policy.expiration().or(uncut_limit).is_some()
    }

    /// Attempt `number`, which starts now and is the `step`th since the last reset.
    pub(super) fn attempt(&self, number: u32, step: u32) -> (Attempt, Option<Duration>) {
        let timeout = self.policy.fields.timeout(step, self.elapsed);
        let deadline = timeout.map(|timeout| after(self.clock.now(), timeout));
        (Attempt::new(number, deadline, self.scope.deadline, self.clock), timeout)
    }
}
