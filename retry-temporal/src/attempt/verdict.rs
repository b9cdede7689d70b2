//! What a failure tells the server about the next attempt.

use std::time::Duration;

use method_retry::{Decision, FailureClass, RetryPolicy, StopReason};
use temporalio_common::RetryPolicy as SdkPolicy;

use super::report::{Report, listed};
use crate::policy::{longest_hint, options_of};

#[derive(Clone, Copy)]
pub(super) enum Verdict {
    /// The server's policy decides. A hint is passed on only where no retry will follow.
    UpToServer(Option<Duration>),
    /// Retry after the server's own wait, which is this long.
    Backoff(Duration),
    /// Retry after this wait, in place of the server's own.
    Wait(Duration),
    /// The SDK's own failure has set the next wait, and Temporal takes it as it is.
    OwnDelay,
    /// The hint is too long to wait for.
    HintTooLong(Duration),
    /// The wait would pass `total_timeout`, and nothing else would notice that in time.
    Expired,
    NonRetryable,
    Cancelled,
}

impl Verdict {
    pub(super) fn retries(self) -> bool {
        matches!(self, Self::Backoff(_) | Self::Wait(_) | Self::OwnDelay)
    }

    /// `server` is the policy that the server follows for this activity or workflow, if any.
    pub(super) fn new(
        report: &Report,
        attempt: u32,
        server: Option<&SdkPolicy>,
        annotation: Option<&RetryPolicy>,
    ) -> Self {
        let hint = match report.class {
            FailureClass::Cancelled => return Self::Cancelled,
            FailureClass::NonRetryable => return Self::NonRetryable,
            FailureClass::RetryAfter(hint) => Some(hint),
            _ => None,
        };
        if report.is_listed {
            // The server compares only the outermost type, letter for letter.
            let is_seen =
                report.failure_type.as_ref().is_some_and(|it| listed(server).contains(it));
            return if is_seen { Self::UpToServer(hint) } else { Self::NonRetryable };
        }
        if hint.is_some() && hint == report.own_delay {
            return Self::OwnDelay;
        }
        // The server would wait exactly the hint, even one below the backoff or days long.
        let policy = server.and_then(|server| {
            let options = options_of(server).maximum_retry_after(longest_hint(annotation));
            options.validate_build_with_defaults().ok()
        });
        // The time limit is left to the server, which keeps the clock.
        let decision = policy.map(|it| it.decide(attempt, Duration::ZERO, report.class, 1.0));
        match (decision, hint) {
            (Some(Decision::Wait(wait)), None) => Self::Backoff(wait),
            (Some(Decision::Wait(wait)), Some(_)) => Self::Wait(wait),
            (Some(Decision::Stop(StopReason::RetryAfterTooLong)), Some(hint)) => {
                Self::HintTooLong(hint)
            }
            _ => Self::UpToServer(hint),
        }
    }
}
