//! The outcomes that have no error of the function's own type.

use std::error::Error;
use std::{fmt, io};

use crate::{Failure, InvalidOptions, StopReason};

/// A call ended with no error of its own to return: the last attempt was cut, or the merged
/// options are invalid.
///
/// As an [`io::Error`] it has the kind `TimedOut` or `InvalidInput`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aborted(Cause);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Cause {
    TimedOut { attempts: u32, last_error: Option<Box<str>> },
    Invalid(InvalidOptions),
}

impl Aborted {
    pub(crate) fn timed_out(attempts: u32, last_error: Option<Box<str>>) -> Self {
        Self(Cause::TimedOut { attempts, last_error })
    }

    /// [`StopReason::TimedOut`] or [`StopReason::InvalidOptions`].
    #[must_use]
    pub fn reason(&self) -> StopReason {
        match self.0 {
            Cause::TimedOut { .. } => StopReason::TimedOut,
            Cause::Invalid(_) => StopReason::InvalidOptions,
        }
    }

    /// How many attempts were started.
    #[must_use]
    pub fn attempts(&self) -> u32 {
        match self.0 {
            Cause::TimedOut { attempts, .. } => attempts,
            Cause::Invalid(_) => 0,
        }
    }

    /// The text of the last error that an attempt returned, if one did.
    #[must_use]
    pub fn last_error_text(&self) -> Option<&str> {
        match &self.0 {
            Cause::TimedOut { last_error, .. } => last_error.as_deref(),
            Cause::Invalid(_) => None,
        }
    }

    /// What is wrong with the options, if they are the reason.
    #[must_use]
    pub fn invalid_options(&self) -> Option<&InvalidOptions> {
        match &self.0 {
            Cause::TimedOut { .. } => None,
            Cause::Invalid(invalid) => Some(invalid),
        }
    }
}

impl fmt::Display for Aborted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(invalid) = self.invalid_options() {
            return invalid.fmt(f);
        }
        write!(f, "attempt {} timed out", self.attempts())?;
        if let Some(text) = self.last_error_text() {
            write!(f, "; the last error was: {text}")?;
        }
        Ok(())
    }
}

impl Error for Aborted {
    /// This shows through an `#[error(transparent)]` wrapper, so an outer policy still sees it.
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.invalid_options()?)
    }
}

impl Failure for Aborted {
    fn failure_type(&self) -> &str {
        self.reason().as_str()
    }

    fn is_non_retryable(&self) -> bool {
        self.invalid_options().is_some()
    }

    crate::failure::as_error!();
}

impl From<InvalidOptions> for Aborted {
    fn from(invalid: InvalidOptions) -> Self {
        Self(Cause::Invalid(invalid))
    }
}

impl From<Aborted> for io::Error {
    fn from(aborted: Aborted) -> Self {
        let kind = match aborted.0 {
            Cause::TimedOut { .. } => io::ErrorKind::TimedOut,
            Cause::Invalid(_) => io::ErrorKind::InvalidInput,
        };
        Self::new(kind, aborted)
    }
}
