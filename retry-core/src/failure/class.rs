//! A failure, reduced to what the decision needs.

use std::time::Duration;

/// How an attempt failed, as far as retrying is concerned.
///
/// A closure's classifier may return `bool` instead: `true` is `Retryable`, and `false` is
/// `NonRetryable`.
///
/// ```
/// use method_retry::{ApplicationFailure, FailureClass};
///
/// let declined = anyhow::Error::new(ApplicationFailure::non_retryable("Declined", "no funds"));
/// assert_eq!(FailureClass::of(&declined.context("paying")), FailureClass::NonRetryable);
/// ```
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

impl From<bool> for FailureClass {
    fn from(retryable: bool) -> Self {
        if retryable { Self::Retryable } else { Self::NonRetryable }
    }
}

/// How firmly an error refuses a retry, weakest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// It does not.
    #[default]
    Retryable,
    /// By a protocol's default, which `retry_only` and `classify` can overrule.
    FinalByDefault,
    /// By a veto.
    NonRetryable,
    /// By a veto that no wrapper can hide.
    InvalidOptions,
    /// The same, and it reaches no filter.
    Cancelled,
}

/// What an error says for itself, before any list or filter.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    /// How firmly it refuses a retry.
    pub severity: Severity,
    /// The wait that it asks for.
    pub hint: Option<Duration>,
}

impl Flags {
    pub(crate) const fn new(severity: Severity) -> Self {
        Self { severity, hint: None }
    }

    /// The firmer refusal, and the longer hint.
    pub(crate) fn and(self, other: Self) -> Self {
        Self { severity: self.severity.max(other.severity), hint: self.hint.max(other.hint) }
    }

    pub(crate) fn class(self) -> FailureClass {
        match self.severity {
            Severity::Retryable => {
                self.hint.map_or(FailureClass::Retryable, FailureClass::RetryAfter)
            }
            Severity::Cancelled => FailureClass::Cancelled,
            _ => FailureClass::NonRetryable,
        }
    }
}
