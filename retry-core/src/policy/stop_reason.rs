//! Why a call gave up.

use std::fmt;

/// Why a call gave up. Where several apply, the first listed wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StopReason {
    /// The merged options break a rule. No attempt was made, unless a config that had completed
    /// them was replaced during the call.
    InvalidOptions,
    /// The failure was a cancellation, or the [scope](crate::RetryScope::stop_on) stopped a retry.
    Cancelled,
    /// The failure is flagged, listed or filtered as one not to retry.
    NonRetryable,
    /// The last attempt was cut, and a limit allows no other.
    TimedOut,
    /// `maximum_attempts` was reached.
    MaximumAttempts,
    /// The next wait would reach `expiration`, `total_timeout` or a scope's deadline.
    Expired,
    /// The server asked for a wait above `maximum_retry_after`.
    RetryAfterTooLong,
    /// The [`RetryBudget`](crate::RetryBudget) refused the last turn.
    BudgetExhausted,
}

impl StopReason {
    /// The variant's name, as events and metrics give it.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        self.words().0
    }

    /// A cut attempt outranks the limit that allows no other.
    pub(crate) fn unless_cut(self, was_cut: bool) -> Self {
        if was_cut { Self::TimedOut } else { self }
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::InvalidOptions => ("InvalidOptions", "invalid options"),
            Self::Cancelled => ("Cancelled", "cancelled"),
            Self::NonRetryable => ("NonRetryable", "not retryable"),
            Self::TimedOut => ("TimedOut", "timed out"),
            Self::MaximumAttempts => ("MaximumAttempts", "attempt limit reached"),
            Self::Expired => ("Expired", "time limit reached"),
            Self::RetryAfterTooLong => {
                ("RetryAfterTooLong", "the server asked for too long a wait")
            }
            Self::BudgetExhausted => ("BudgetExhausted", "retry budget exhausted"),
        }
    }
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.words().1)
    }
}
