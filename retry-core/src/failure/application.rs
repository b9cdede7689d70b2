//! Ready-made errors.

use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::{Failure, as_error};

/// The work was called off. It is never retried, wherever in an error's source chain it stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cancelled;

impl fmt::Display for Cancelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cancelled")
    }
}

impl Error for Cancelled {
    fn description(&self) -> &'static str {
        "method-retry: cancelled"
    }
}

impl Failure for Cancelled {
    fn failure_type(&self) -> &'static str {
        "Cancelled"
    }

    fn is_cancelled(&self) -> bool {
        true
    }

    as_error!();
}

/// An error whose failure type is chosen at run time, for code with no error enum of its own.
#[derive(Clone, Debug)]
pub struct ApplicationFailure(Box<Parts>);

#[derive(Clone, Debug, Default)]
struct Parts {
    failure_type: String,
    message: String,
    non_retryable: bool,
    retry_after: Option<Duration>,
    details: Option<String>,
    cause: Option<Arc<dyn Error + Send + Sync>>,
}

impl ApplicationFailure {
    /// A failure that is retried, unless its type is listed in `do_not_retry`.
    pub fn new(failure_type: impl Into<String>, message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            failure_type: failure_type.into(),
            message: message.into(),
            ..Parts::default()
        }))
    }

    /// A failure that is never retried.
    pub fn non_retryable(failure_type: impl Into<String>, message: impl Into<String>) -> Self {
        let mut failure = Self::new(failure_type, message);
        failure.0.non_retryable = true;
        failure
    }

    /// Attaches [details](Failure::details). They are not part of the message.
    #[must_use]
    pub fn with_details(mut self, details: impl Into<String>) -> Self {
        self.0.details = Some(details.into());
        self
    }

    /// Attaches the error that `source()` returns.
    #[must_use]
    pub fn with_cause(mut self, cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        self.0.cause = Some(cause.into().into());
        self
    }

    /// Asks for at least this wait before the next attempt.
    #[must_use]
    pub fn with_retry_after(mut self, wait: Duration) -> Self {
        self.0.retry_after = Some(wait);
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
        write!(f, "{}: {}", self.0.failure_type, self.0.message)
    }
}

impl Error for ApplicationFailure {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.0.cause.as_deref()?)
    }
}

impl Failure for ApplicationFailure {
    fn failure_type(&self) -> &str {
        &self.0.failure_type
    }

    fn is_non_retryable(&self) -> bool {
        self.0.non_retryable
    }

    fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    fn details(&self) -> Option<&str> {
        self.0.details.as_deref()
    }

    as_error!();
}
