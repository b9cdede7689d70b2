//! Ready-made errors.

use std::error::Error;
use std::fmt;
use std::time::Duration;

use super::carrier::Carrier;
use super::class::{Flags, Severity};
use super::definition::{Failure, plain_error};
use super::registry::register;

register!(error_or_context: Cancelled, ApplicationFailure);

/// The work was called off. It is never retried, wherever among an error's causes it stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cancelled;

impl fmt::Display for Cancelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cancelled")
    }
}

impl Error for Cancelled {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        static CARRIER: Carrier = Carrier::new("Cancelled", None, Severity::Cancelled);
        Some(&CARRIER)
    }
}

impl Failure for Cancelled {
    fn failure_type(&self) -> &'static str {
        "Cancelled"
    }

    fn is_cancelled(&self) -> bool {
        true
    }

    plain_error!();
}

/// An error whose failure type is chosen at run time, for code with no error enum of its own.
///
/// It speaks for itself: a policy ignores its cause, unless that is a cancellation.
///
/// ```
/// use std::time::Duration;
/// use method_retry::{ApplicationFailure, Failure};
///
/// let busy = ApplicationFailure::new("Busy", "try later").with_retry_after(Duration::from_secs(5));
/// assert_eq!((busy.failure_type(), busy.retry_after()), ("Busy", Some(Duration::from_secs(5))));
/// ```
#[derive(Clone, Debug)]
pub struct ApplicationFailure(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    /// The failure type, the flags and the cause.
    verdict: Carrier,
    message: String,
    details: Option<String>,
}

impl ApplicationFailure {
    /// A failure that is retried, unless a list or filter stops it.
    pub fn new(failure_type: impl Into<String>, message: impl Into<String>) -> Self {
        Self::with_flags(failure_type, message, Flags::default())
    }

    /// A failure that is never retried.
    pub fn non_retryable(failure_type: impl Into<String>, message: impl Into<String>) -> Self {
        Self::with_flags(failure_type, message, Flags::new(Severity::NonRetryable))
    }

    pub(crate) fn with_flags(
        failure_type: impl Into<String>,
        message: impl Into<String>,
        flags: Flags,
    ) -> Self {
        let verdict = Carrier::named(failure_type, flags);
        Self(Box::new(Parts { verdict, message: message.into(), details: None }))
    }

    /// Attaches [details](Failure::details). They are not part of the message.
    #[must_use]
    pub fn with_details(mut self, details: impl Into<String>) -> Self {
        self.0.details = Some(details.into());
        self
    }

    /// Attaches the error that caused it, to which `source()` leads.
    #[must_use]
    pub fn with_cause(mut self, cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        self.0.verdict.source = Some(cause.into().into());
        self
    }

    /// Asks for at least this wait before the next attempt.
    #[must_use]
    pub fn with_retry_after(mut self, wait: Duration) -> Self {
        self.0.verdict.flags.hint = Some(wait);
        self
    }

    /// The message, without the type.
    #[must_use]
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for ApplicationFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.failure_type(), self.0.message)
    }
}

impl Error for ApplicationFailure {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        let verdict = &self.0.verdict;
        // A veto must show through a transparent wrapper, so then the cause comes second.
        verdict.source().filter(|_| !self.is_non_retryable()).or(Some(verdict))
    }
}

impl Failure for ApplicationFailure {
    fn failure_type(&self) -> &str {
        self.0.verdict.failure_type()
    }

    fn is_non_retryable(&self) -> bool {
        self.0.verdict.is_non_retryable()
    }

    fn can_be_overruled(&self) -> bool {
        self.0.verdict.can_be_overruled()
    }

    fn retry_after(&self) -> Option<Duration> {
        self.0.verdict.retry_after()
    }

    fn details(&self) -> Option<&str> {
        self.0.details.as_deref()
    }

    fn hides_causes(&self) -> bool {
        true
    }

    plain_error!();
}
