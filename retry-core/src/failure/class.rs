//! A failure, reduced to what the decision needs.

use std::time::Duration;

use crate::{Failure, StopReason};

/// How an attempt failed, as far as retrying is concerned.
///
/// A classifier may return `bool` instead: `true` is `Retryable`, and `false` is `NonRetryable`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureClass {
    /// Another attempt may succeed.
    Retryable,
    /// Another attempt may succeed, and the server asked for at least this wait before it.
    RetryAfter(Duration),
    /// A timeout cut the attempt. Another may succeed.
    TimedOut,
    /// Another attempt cannot help.
    NonRetryable,
    /// The work was called off.
    Cancelled,
}

impl FailureClass {
    /// The class that a failure's own flags and hint give it.
    #[inline]
    pub fn of(failure: &(impl Failure + ?Sized)) -> Self {
        if failure.is_cancelled() {
            Self::Cancelled
        } else if failure.is_non_retryable() {
            Self::NonRetryable
        } else {
            (failure.retry_after()).map_or(Self::Retryable, Self::RetryAfter)
        }
    }

    #[inline]
    pub(crate) fn is_final(self) -> bool {
        matches!(self, Self::NonRetryable | Self::Cancelled)
    }

    /// The reason to report when `limit` stops a call that failed this way.
    pub(crate) fn stop_reason(self, limit: StopReason) -> StopReason {
        match self {
            Self::Cancelled => StopReason::Cancelled,
            Self::TimedOut => StopReason::TimedOut,
            _ => limit,
        }
    }
}

impl From<bool> for FailureClass {
    fn from(retryable: bool) -> Self {
        if retryable { Self::Retryable } else { Self::NonRetryable }
    }
}
