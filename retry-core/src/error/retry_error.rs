//! The detailed error of a call.

use std::error::Error;
use std::fmt::{self, Debug, Display};
use std::sync::OnceLock;

use super::aborted::Aborted;
use crate::failure::{
    ApplicationFailure, Cancelled, Carrier, Chain, Facts, Failure, Inspector, Link, View, causes,
    register, speak_for,
};
use crate::policy::{InvalidOptions, StopReason};

// A report's contexts cannot be reached through `source()`.
#[cfg(feature = "anyhow")]
register!(error_or_context: RetryError<anyhow::Error>, RetryError<std::sync::Arc<anyhow::Error>>);
#[cfg(feature = "eyre")]
register!(error_or_context: RetryError<eyre::Report>, RetryError<std::sync::Arc<eyre::Report>>);

// The closure `retry_if` cannot call `source()`, and knows an error only through the registry.
register!(
    value: RetryError<std::io::Error>,
    RetryError<Box<dyn Error>>,
    RetryError<Box<dyn Error + Send + Sync>>,
    RetryError<Aborted>,
    RetryError<ApplicationFailure>,
    RetryError<Cancelled>,
);

/// Why a call gave up, after how many attempts, and with what error.
///
/// To an outer policy it means what the error of a plain `.await` would. That error is its
/// `source()`, and `{:#}` prints it too.
///
/// ```
/// use method_retry::{StopReason, method_retry};
///
/// #[method_retry(initial_interval_ms = 1, maximum_attempts = 2)]
/// async fn connect() -> Result<(), String> {
///     Err("refused".into())
/// }
///
/// # #[tokio::main] async fn main() {
/// let error = connect().detailed().await.unwrap_err();
/// assert_eq!((error.reason(), error.attempts()), (StopReason::MaximumAttempts, 2));
/// assert_eq!(format!("{error:#}"), "gave up after 2 attempts (attempt limit reached): refused");
/// # }
/// ```
#[derive(Clone)]
pub struct RetryError<E>(Box<Parts<E>>);

#[derive(Clone)]
struct Parts<E> {
    reason: StopReason,
    attempts: u32,
    /// Why the body has no error to give, if it has none.
    aborted: Option<Aborted>,
    /// The body's error, or else what `aborted` converts to, if it does.
    own: Option<Own<E>>,
}

/// The function's own error. It is the `source()` where `E` is not known to be an `Error`.
#[derive(Clone)]
struct Own<E> {
    error: E,
    inspector: Inspector<E>,
    carrier: OnceLock<Option<Box<Carrier>>>,
}

impl<E> Own<E> {
    fn new(error: E, inspector: Inspector<E>) -> Self {
        Self { error, inspector, carrier: OnceLock::new() }
    }

    fn view(&self) -> View<'_> {
        (self.inspector.view)(&self.error)
    }
}

impl<E: Debug> Debug for Own<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl<E: Debug> Display for Own<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.view().text() {
            Some(text) => text.fmt(f),
            None => self.error.fmt(f),
        }
    }
}

impl<E: Debug> Error for Own<E> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.carrier.get_or_init(|| Chain::new(self.view()).to_carrier()).as_deref()?)
    }
}

impl<E> RetryError<E> {
    pub(crate) fn failed(
        reason: StopReason,
        attempts: u32,
        last: E,
        inspector: Inspector<E>,
    ) -> Self {
        Self(Box::new(Parts {
            reason,
            attempts,
            aborted: None,
            own: Some(Own::new(last, inspector)),
        }))
    }

    pub(crate) fn aborted(
        reason: StopReason,
        aborted: Aborted,
        converted: Option<E>,
        inspector: Inspector<E>,
    ) -> Self {
        let own = converted.map(|error| Own::new(error, inspector));
        Self(Box::new(Parts { reason, attempts: aborted.attempts(), aborted: Some(aborted), own }))
    }

    /// Why the call gave up.
    #[must_use]
    pub fn reason(&self) -> StopReason {
        self.0.reason
    }

    /// How many attempts were started.
    #[must_use]
    pub fn attempts(&self) -> u32 {
        self.0.attempts
    }

    /// The error that the last attempt returned. It is `None` if that attempt was cut, or none ran.
    #[must_use]
    pub fn last_error(&self) -> Option<&E> {
        self.0.own.as_ref().filter(|_| self.0.aborted.is_none()).map(|own| &own.error)
    }

    /// Takes the [last error](Self::last_error).
    #[must_use]
    pub fn into_last_error(self) -> Option<E> {
        self.0.own.filter(|_| self.0.aborted.is_none()).map(|own| own.error)
    }

    /// What is wrong with the options, if they are the reason.
    #[must_use]
    pub fn invalid_options(&self) -> Option<&InvalidOptions> {
        self.0.aborted.as_ref()?.invalid_options()
    }

    /// The error that a plain `.await` gives: the last attempt's, or an [`Aborted`] if it has none.
    #[must_use]
    pub fn into_inner(self) -> E
    where
        E: From<Aborted>,
    {
        match (self.0.own, self.0.aborted) {
            (Some(own), _) => own.error,
            (None, Some(aborted)) => aborted.into(),
            (None, None) => unreachable!("each constructor sets one of them"),
        }
    }
}

impl<E: Debug> Debug for RetryError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { reason, attempts, aborted, own } = &*self.0;
        let mut out = f.debug_struct("RetryError");
        out.field("reason", reason).field("attempts", attempts);
        match aborted {
            Some(aborted) => out.field("aborted", &aborted.to_string()),
            None => out.field("last_error", own),
        };
        out.finish()
    }
}

impl<E: Debug> Display for RetryError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { reason, attempts, .. } = &*self.0;
        let plural = if *attempts == 1 { "" } else { "s" };
        write!(f, "gave up after {attempts} attempt{plural} ({reason})")?;
        if !f.alternate() {
            return Ok(());
        }
        if let Some(aborted) = &self.0.aborted {
            return write!(f, ": {aborted}");
        }
        let Some(own) = &self.0.own else { return Ok(()) };
        let error = (own.inspector.as_error)(&own.error, []).unwrap_or(own);
        write!(f, ": {error}")?;
        causes(error).try_for_each(|cause| write!(f, ": {cause}"))
    }
}

impl<E: Debug + 'static> Error for RetryError<E> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match (self.invalid_options(), &self.0.own) {
            (Some(invalid), _) => Some(invalid),
            (None, Some(own)) => (own.inspector.as_error)(&own.error, []).or(Some(own)),
            (None, None) => Some(self.0.aborted.as_ref()?),
        }
    }
}

/// Lets `?` follow `.with_options(…)` in a function that returns `io::Result`.
impl From<RetryError<Self>> for std::io::Error {
    fn from(error: RetryError<Self>) -> Self {
        error.into_inner()
    }
}

/// Has the name, flags and hint of the error in it.
impl<E> Failure for RetryError<E> {
    fn failure_type(&self) -> &str {
        Link::with_causes(self).name.unwrap_or_default()
    }

    speak_for!(its causes);

    fn __facts(&self) -> Facts<'_> {
        let aborted = self.0.aborted.as_ref().map(|aborted| View::of_failure(aborted));
        let own = self.0.own.as_ref().filter(|_| self.invalid_options().is_none()).map(Own::view);
        Facts { cause: own.or(aborted), ..Facts::default() }
    }
}
