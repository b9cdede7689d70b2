//! The one decision that follows a failure. It reads no clock and never sleeps.

use std::time::Duration;

use super::growth::grow;
use super::merged::RetryPolicy;
use super::stop_reason::StopReason;
use crate::failure::FailureClass;
use crate::options::{Fields, Jitter};
use crate::time::sooner;

/// What to do after a failed attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Wait this long, then try again.
    Wait(Duration),
    /// Give up.
    Stop(StopReason),
}

impl RetryPolicy {
    /// Decides what follows the failure of attempt number `attempt`, counted from 1, at `elapsed`
    /// since the first attempt began.
    ///
    /// `draw` places a jittered wait in its range, from 0 at the bottom to 1 at the top. This
    /// function is pure, so it leaves the [budget](Self::budget) alone.
    #[must_use]
    pub fn decide(
        &self,
        attempt: u32,
        elapsed: Duration,
        failure: FailureClass,
        draw: f64,
    ) -> Decision {
        self.decide_with(None, attempt, elapsed, failure, draw)
    }

    /// A draw for the wait after `attempt`, which is random unless the policy has a seed.
    pub(crate) fn draw(&self, attempt: u32) -> f64 {
        Jitter::draw(self.sources().highest(|values| values.jitter_seed), attempt)
    }

    /// As [`decide`](Self::decide), where a protocol may have its own `backoff`.
    pub(crate) fn decide_with(
        &self,
        backoff: Option<Duration>,
        turn: u32,
        elapsed: Duration,
        failure: FailureClass,
        draw: f64,
    ) -> Decision {
        let fields = &self.fields;
        let stop =
            |limit: StopReason| Decision::Stop(limit.unless_cut(failure == FailureClass::TimedOut));
        let hint = match failure {
            FailureClass::Cancelled => return Decision::Stop(StopReason::Cancelled),
            FailureClass::NonRetryable => return Decision::Stop(StopReason::NonRetryable),
            FailureClass::RetryAfter(hint) => hint,
            FailureClass::Retryable | FailureClass::TimedOut => Duration::ZERO,
        };
        if fields.maximum_attempts().is_some_and(|most| turn >= most) {
            return stop(StopReason::MaximumAttempts);
        }
        let time_left = fields.time_limit().map(|limit| limit.saturating_sub(elapsed));
        let backoff = backoff.unwrap_or_else(|| fields.backoff(turn));
        let backoff = fields.jitter().shorten(backoff, draw);
        // Half the time that the hint leaves is kept for the attempt.
        let room = time_left.map(|left| left.saturating_sub(hint) / 2);
        let wait = backoff.max(fields.jitter().spread(hint, room, draw));
        if time_left.is_some_and(|left| wait >= left) {
            return stop(StopReason::Expired);
        }
        if hint > fields.maximum_retry_after() {
            return stop(StopReason::RetryAfterTooLong);
        }
        Decision::Wait(wait)
    }
}

impl Fields {
    /// The elapsed time from which no attempt starts.
    pub(crate) fn time_limit(&self) -> Option<Duration> {
        sooner(self.expiration(), self.total_timeout())
    }

    /// Lets `expiration` count from the elapsed time `reset_at`.
    pub(crate) fn postpone_expiration(&mut self, reset_at: Duration) {
        self.expiration = Some(self.expiration().map(|limit| limit.saturating_add(reset_at)));
    }

    /// The wait after `attempt`, before jitter and hints.
    pub(crate) fn backoff(&self, attempt: u32) -> Duration {
        let (first, cap) = (self.initial_interval(), self.maximum_interval());
        grow(first, self.backoff_coefficient(), attempt.saturating_sub(1), cap)
    }

    /// How long `attempt` may run if it starts at `elapsed`.
    #[inline]
    pub(crate) fn timeout(&self, attempt: u32, elapsed: Duration) -> Option<Duration> {
        let own = self.attempt_timeout().map(|first| {
            let cap = self.maximum_attempt_timeout().unwrap_or(Duration::MAX);
            grow(first, self.attempt_timeout_multiplier(), attempt.saturating_sub(1), cap)
        });
        sooner(own, self.total_timeout().map(|total| total.saturating_sub(elapsed)))
    }
}
