//! The outcomes that have no error of the function's own type.

use std::any::Any;
use std::error::Error;
use std::time::Duration;
use std::{fmt, io};

use crate::failure::{Carrier, Failure, Registration, Severity, plain_error, register};
use crate::policy::{InvalidOptions, StopReason};

register!(error_or_context: Aborted);

/// A call ended with no error of its own to return, as when its last attempt was cut or its merged
/// options are invalid. Its failure type is the name of its [reason](Self::reason).
///
/// As an [`io::Error`] it has the kind `TimedOut`, `InvalidInput` or `Other`.
///
/// ```
/// use method_retry::{Aborted, StopReason, method_retry};
///
/// #[method_retry(initial_interval_ms = 1, total_timeout_ms = 5)]
/// async fn hang() -> Result<(), Aborted> {
///     std::future::pending().await
/// }
///
/// # #[tokio::main] async fn main() {
/// assert_eq!(hang().await.unwrap_err().reason(), StopReason::TimedOut);
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aborted(Box<Parts>);

#[derive(Clone, PartialEq, Eq)]
struct Parts {
    reason: StopReason,
    attempts: u32,
    /// The last attempt was still running when its time was up.
    was_cut: bool,
    last_error: Option<Box<str>>,
    invalid: Option<InvalidOptions>,
    carrier: Carrier,
}

impl fmt::Debug for Parts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { reason, attempts, last_error, invalid, .. } = self;
        match invalid {
            Some(invalid) => invalid.fmt(f),
            None => (f.debug_struct(reason.as_str()).field("attempts", attempts))
                .field("last_error", last_error)
                .finish(),
        }
    }
}

impl Aborted {
    pub(crate) fn new(reason: StopReason, attempts: u32, last_error: Option<Box<str>>) -> Self {
        let severity = match reason {
            StopReason::InvalidOptions => Severity::InvalidOptions,
            StopReason::Cancelled => Severity::Cancelled,
            _ => Severity::Retryable,
        };
        let carrier = Carrier::new(reason.as_str(), None, severity);
        Self(Box::new(Parts {
            reason,
            attempts,
            was_cut: false,
            last_error,
            invalid: None,
            carrier,
        }))
    }

    /// For attempt number `attempt`, which its timeout cut.
    pub(crate) fn cut(attempt: u32, last_error: Option<Box<str>>) -> Self {
        let mut cut = Self::new(StopReason::TimedOut, attempt, last_error);
        cut.0.was_cut = true;
        cut
    }

    pub(crate) fn with_hint(mut self, hint: Option<Duration>) -> Self {
        self.0.carrier.flags.hint = hint;
        self
    }

    /// Why the call ended. For a cut attempt it is `TimedOut`, whatever kept another from starting.
    #[must_use]
    pub fn reason(&self) -> StopReason {
        self.0.reason
    }

    /// How many attempts were started.
    #[must_use]
    pub fn attempts(&self) -> u32 {
        self.0.attempts
    }

    /// The text of the last error that an attempt returned, if one did.
    #[must_use]
    pub fn last_error_text(&self) -> Option<&str> {
        self.0.last_error.as_deref()
    }

    /// What is wrong with the options, if they are the reason.
    #[must_use]
    pub fn invalid_options(&self) -> Option<&InvalidOptions> {
        self.0.invalid.as_ref()
    }

    /// Converts into an `E` that generic code knows only to be `'static`, if it is a type that is
    /// known to have a conversion.
    pub(crate) fn try_convert<E: 'static>(&self) -> Option<E> {
        let mut converted = None;
        self.fill::<io::Error>(&mut converted);
        #[cfg(feature = "anyhow")]
        self.fill::<anyhow::Error>(&mut converted);
        #[cfg(feature = "eyre")]
        self.fill::<eyre::Report>(&mut converted);
        self.fill::<Self>(&mut converted);
        self.fill::<Box<dyn Error + Send + Sync>>(&mut converted);
        self.fill::<Box<dyn Error>>(&mut converted);
        Registration::all().for_each(|it| (it.convert)(self, &mut converted));
        converted
    }

    /// If `slot` is an `Option<E>`, puts the conversion in it.
    pub(crate) fn fill<E: From<Self> + 'static>(&self, slot: &mut dyn Any) {
        if let Some(slot) = slot.downcast_mut::<Option<E>>() {
            *slot = Some(self.clone().into());
        }
    }
}

impl fmt::Display for Aborted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.invalid_options(), self.reason()) {
            (Some(invalid), _) => return invalid.fmt(f),
            _ if self.0.was_cut => write!(f, "attempt {} timed out", self.attempts())?,
            (None, StopReason::TimedOut) => f.write_str("the call timed out in a wait")?,
            (None, StopReason::BudgetExhausted) if self.attempts() == 0 => {
                f.write_str("the breaker is shut, so no attempt was made")?;
            }
            (None, reason) => reason.fmt(f)?,
        }
        self.last_error_text().map_or(Ok(()), |text| write!(f, "; the last error was: {text}"))
    }
}

impl Error for Aborted {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.invalid_options().map_or(&self.0.carrier, |invalid| invalid))
    }
}

impl Failure for Aborted {
    fn failure_type(&self) -> &str {
        self.reason().as_str()
    }

    fn is_non_retryable(&self) -> bool {
        self.0.carrier.is_non_retryable()
    }

    fn is_cancelled(&self) -> bool {
        self.0.carrier.is_cancelled()
    }

    fn retry_after(&self) -> Option<Duration> {
        self.0.carrier.retry_after()
    }

    plain_error!();
}

impl From<InvalidOptions> for Aborted {
    fn from(invalid: InvalidOptions) -> Self {
        let mut aborted = Self::new(StopReason::InvalidOptions, 0, None);
        aborted.0.invalid = Some(invalid);
        aborted
    }
}

impl From<Aborted> for io::Error {
    fn from(aborted: Aborted) -> Self {
        let kind = match aborted.reason() {
            StopReason::TimedOut | StopReason::Expired => io::ErrorKind::TimedOut,
            StopReason::InvalidOptions => io::ErrorKind::InvalidInput,
            _ => io::ErrorKind::Other,
        };
        Self::new(kind, aborted)
    }
}
