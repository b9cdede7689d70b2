//! The detailed error of a call.

use std::error::Error;
use std::fmt::{self, Debug, Display};

use super::gave_up::GaveUp;
use crate::failure::AsError;
use crate::{Aborted, Failure, InvalidOptions, StopReason};

/// Why a call gave up, after how many attempts, and with what error.
///
/// To an outer policy it is retryable whatever it wraps, unless its reason is
/// [`Cancelled`](StopReason::Cancelled) or [`InvalidOptions`](StopReason::InvalidOptions).
#[derive(Clone)]
pub struct RetryError<E> {
    ending: Ending<E>,
    as_error: AsError<E>,
}

#[derive(Clone)]
enum Ending<E> {
    Failed { reason: StopReason, attempts: u32, last: Last<E> },
    Aborted(Box<Aborted>, Option<Last<E>>),
}

/// Lets `source()` lead to an error that is not known to implement `Error`.
#[derive(Clone, Debug)]
struct Last<E>(E);

impl<E: Debug> Display for Last<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<E: Debug> Error for Last<E> {}

impl<E> RetryError<E> {
    pub(crate) fn failed(reason: StopReason, attempts: u32, last: E, as_error: AsError<E>) -> Self {
        let ending = Ending::Failed { reason, attempts, last: Last(last) };
        Self { ending, as_error }
    }

    pub(crate) fn aborted(aborted: Aborted, earlier: Option<E>, as_error: AsError<E>) -> Self {
        let ending = Ending::Aborted(Box::new(aborted), earlier.map(Last));
        Self { ending, as_error }
    }

    /// Why the call gave up.
    #[must_use]
    pub fn reason(&self) -> StopReason {
        match &self.ending {
            Ending::Failed { reason, .. } => *reason,
            Ending::Aborted(aborted, _) => aborted.reason(),
        }
    }

    /// How many attempts were started.
    #[must_use]
    pub fn attempts(&self) -> u32 {
        match &self.ending {
            Ending::Failed { attempts, .. } => *attempts,
            Ending::Aborted(aborted, _) => aborted.attempts(),
        }
    }

    /// The last error that an attempt returned. After a cut attempt it is that of an earlier one,
    /// which an annotated function keeps only if `E` is known to be `Send`.
    #[must_use]
    pub fn last_error(&self) -> Option<&E> {
        self.last().map(|last| &last.0)
    }

    /// Takes the [last error](Self::last_error).
    #[must_use]
    pub fn into_last_error(self) -> Option<E> {
        match self.ending {
            Ending::Failed { last, .. } => Some(last.0),
            Ending::Aborted(_, earlier) => earlier.map(|last| last.0),
        }
    }

    /// What is wrong with the options, if they are the reason.
    #[must_use]
    pub fn invalid_options(&self) -> Option<&InvalidOptions> {
        match &self.ending {
            Ending::Failed { .. } => None,
            Ending::Aborted(aborted, _) => aborted.invalid_options(),
        }
    }

    /// The error that a plain `.await` gives: the last attempt's, or an [`Aborted`] if it has none.
    #[must_use]
    pub fn into_inner(self) -> E
    where
        E: From<Aborted>,
    {
        self.into_own().unwrap_or_else(E::from)
    }

    pub(crate) fn into_own(self) -> Result<E, Aborted> {
        match self.ending {
            Ending::Failed { last, .. } => Ok(last.0),
            Ending::Aborted(aborted, _) => Err(*aborted),
        }
    }

    fn last(&self) -> Option<&Last<E>> {
        match &self.ending {
            Ending::Failed { last, .. } => Some(last),
            Ending::Aborted(_, earlier) => earlier.as_ref(),
        }
    }
}

impl<E: Debug> Debug for RetryError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("RetryError");
        out.field("reason", &self.reason());
        out.field("attempts", &self.attempts());
        match self.invalid_options() {
            Some(invalid) => out.field("invalid_options", &invalid.to_string()),
            None => out.field("last_error", &self.last_error()),
        };
        out.finish()
    }
}

impl<E: Debug> Display for RetryError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.ending {
            Ending::Aborted(aborted, _) => Display::fmt(aborted, f),
            Ending::Failed { reason, attempts, last } => {
                let plural = if *attempts == 1 { "" } else { "s" };
                let error = (self.as_error)(&last.0, []).unwrap_or(last);
                write!(f, "gave up after {attempts} attempt{plural} ({reason}): {error}")
            }
        }
    }
}

impl<E: Debug + 'static> Error for RetryError<E> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match self.last() {
            Some(last) => (self.as_error)(&last.0, []).or(Some(last)),
            None => Some(self.invalid_options()?),
        }
    }

    fn description(&self) -> &str {
        GaveUp::with(self.reason()).description
    }
}

/// Lets `?` follow `.with_options(…)` in a function that returns `io::Result`.
impl From<RetryError<Self>> for std::io::Error {
    fn from(error: RetryError<Self>) -> Self {
        error.into_inner()
    }
}

impl<E> Failure for RetryError<E> {
    fn failure_type(&self) -> &str {
        GaveUp::with(self.reason()).failure_type()
    }

    fn is_non_retryable(&self) -> bool {
        GaveUp::with(self.reason()).is_non_retryable()
    }

    fn is_cancelled(&self) -> bool {
        GaveUp::with(self.reason()).is_cancelled()
    }
}
