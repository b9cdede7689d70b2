//! The one decision that every driver takes after a failure. It reads no clock and never sleeps.

use std::time::Duration;

use super::RetryPolicy;
use super::growth::grow;
use crate::options::{Fields, sooner};
use crate::{FailureClass, Jitter, StopReason};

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
        self.fields().decide(attempt, elapsed, failure, || draw)
    }
}

impl Fields {
    #[inline(always)]
    pub(crate) fn decide(
        &self,
        attempt: u32,
        elapsed: Duration,
        failure: FailureClass,
        draw: impl FnOnce() -> f64,
    ) -> Decision {
        let stop = |limit| Decision::Stop(failure.stop_reason(limit));
        let hint = match failure {
            FailureClass::Cancelled => return Decision::Stop(StopReason::Cancelled),
            FailureClass::NonRetryable => return Decision::Stop(StopReason::NonRetryable),
            FailureClass::RetryAfter(hint) => Some(hint),
            FailureClass::Retryable | FailureClass::TimedOut => None,
        };
        if (self.maximum_attempts.flatten()).is_some_and(|most| attempt >= most) {
            return stop(StopReason::MaximumAttempts);
        }
        let mut wait = self.backoff(attempt);
        if self.jitter() != Jitter::None {
            wait = self.jitter().apply(wait, draw());
        }
        if let Some(hint) = hint {
            wait = wait.max(hint);
        }
        let time_limit = sooner(self.expiration.flatten(), self.total_timeout.flatten());
        if time_limit.is_some_and(|limit| elapsed.saturating_add(wait) >= limit) {
            return stop(StopReason::Expired);
        }
        if hint.is_some_and(|hint| hint > self.maximum_retry_after()) {
            return stop(StopReason::RetryAfterTooLong);
        }
        Decision::Wait(wait)
    }

    /// The wait after `attempt`, before jitter and hints.
    #[inline(always)]
    pub(super) fn backoff(&self, attempt: u32) -> Duration {
        grow(
            self.initial_interval(),
            self.backoff_coefficient(),
            attempt.saturating_sub(1),
            self.maximum_interval(),
        )
    }

    /// How long `attempt` may run if it starts at `elapsed`.
    pub(crate) fn timeout(&self, attempt: u32, elapsed: Duration) -> Option<Duration> {
        let own = self.attempt_timeout.flatten().map(|first| {
            grow(
                first,
                self.attempt_timeout_multiplier(),
                attempt.saturating_sub(1),
                (self.maximum_attempt_timeout.flatten()).unwrap_or(Duration::MAX),
            )
        });
        let left = (self.total_timeout.flatten()).map(|total| total.saturating_sub(elapsed));
        sooner(own, left)
    }
}
