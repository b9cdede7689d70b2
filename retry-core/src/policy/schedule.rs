//! What a policy will do, worked out without running anything.

use std::iter;
use std::time::Duration;

use super::decision::Decision;
use super::merged::RetryPolicy;
use crate::failure::FailureClass;
use crate::time::sooner;

/// One attempt in a [timeline](RetryPolicy::timeline).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScheduledAttempt {
    /// Its number, from 1.
    pub number: u32,
    /// When it starts, counted from the start of the first.
    pub start: Duration,
    /// When it fails or is cut.
    pub end: Duration,
    /// How long it may run, if that is limited.
    pub timeout: Option<Duration>,
    /// What follows it.
    pub then: Decision,
}

impl RetryPolicy {
    /// The waits between attempts that all fail at once, before jitter. It may never end.
    pub fn schedule(&self) -> impl Iterator<Item = Duration> + use<> {
        (self.timeline(Duration::ZERO)).filter_map(|attempt| match attempt.then {
            Decision::Wait(wait) => Some(wait),
            Decision::Stop(_) => None,
        })
    }

    /// The attempts of a call in which each fails after `attempt_takes`, unless a timeout cuts it
    /// first. Waits are before jitter. It may never end.
    pub fn timeline(
        &self,
        attempt_takes: Duration,
    ) -> impl Iterator<Item = ScheduledAttempt> + use<> {
        let policy = self.clone();
        // The attempt's number, its step since the last reset, its start, and that reset.
        let mut next = Some((1_u32, 1_u32, Duration::ZERO, Duration::ZERO));
        iter::from_fn(move || {
            let (number, mut step, start, mut reset_at) = next?;
            let timeout = policy.fields.timeout(step, start);
            let (ran, failure) = match timeout {
                Some(timeout) if timeout < attempt_takes => (timeout, FailureClass::TimedOut),
                _ => (attempt_takes, FailureClass::Retryable),
            };
            let end = start.saturating_add(ran);
            if policy.reset_after().is_some_and(|long| ran >= long) {
                (step, reset_at) = (1, end);
            }
            let mut since_reset = policy.clone();
            since_reset.fields.postpone_expiration(reset_at);
            let then = since_reset.decide(step, end, failure, 1.0);
            next = match then {
                Decision::Wait(wait) => Some((
                    number.saturating_add(1),
                    step.saturating_add(1),
                    end.saturating_add(wait),
                    reset_at,
                )),
                Decision::Stop(_) => None,
            };
            Some(ScheduledAttempt { number, start, end, timeout, then })
        })
    }

    /// A time that no async call under this policy exceeds, unless server hints lengthen its waits
    /// or its body reports progress.
    /// `None` means that it may run for ever.
    #[must_use]
    pub fn worst_case(&self) -> Option<Duration> {
        /// Later attempts are all counted as the last, which is the longest.
        const SUMMED: u32 = 10_000;

        let fields = &self.fields;
        let timeout = |attempt| fields.timeout(attempt, Duration::ZERO);
        let last = self.maximum_attempts().unwrap_or(u32::MAX);
        let longest = timeout(last)?;
        if last > 1 && self.reset_after().is_some_and(|long| longest >= long) {
            return self.total_timeout();
        }
        let by_attempts = self.maximum_attempts().map(|attempts| {
            let cycle = |n| (timeout(n).unwrap_or(longest)).saturating_add(fields.backoff(n));
            let rest = cycle(attempts).saturating_mul(attempts.saturating_sub(SUMMED));
            (1..attempts.min(SUMMED))
                .map(cycle)
                .fold(longest.saturating_add(rest), Duration::saturating_add)
        });
        let by_expiration = self.expiration().map(|limit| limit.saturating_add(longest));
        sooner(sooner(by_attempts, by_expiration), self.total_timeout())
    }
}
