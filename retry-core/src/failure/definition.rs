//! The `Failure` trait, and the two records through which an error shows itself to the library.

use std::any::Any;
use std::error::Error;
use std::fmt::{self, Debug, Display};
use std::ops::Deref;
use std::time::Duration;

use super::class::{Flags, Severity};
use super::path::TypePath;
use super::report::Report;

/// An error that has a name, and can say that it should not be retried, or not yet.
///
/// It is optional for an annotated function, and usually derived. Each method answers for this
/// error alone; a policy also asks its causes, as [`FailureClass::of`](crate::FailureClass::of) does.
///
/// ```
/// use method_retry::{Failure, register_failure};
///
/// #[derive(Debug, thiserror::Error)]
/// #[error("SQL state {0}")]
/// struct SqlError(&'static str);
///
/// impl Failure for SqlError {
///     fn failure_type(&self) -> &str {
///         self.0
///     }
///
///     fn is_non_retryable(&self) -> bool {
///         self.0.starts_with("23")
///     }
/// }
///
/// // This lets it be found inside `anyhow::Error` and `Box<dyn Error>`. The derive does it for you.
/// register_failure!(SqlError);
///
/// assert!(anyhow::Error::new(SqlError("23505")).is_non_retryable());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not implement `Failure`",
    note = "add `#[derive(method_retry::Failure)]` to it, or classify it yourself with `retry_if`"
)]
pub trait Failure {
    /// The name that `do_not_retry` and `retry_only` match, exactly and case included.
    fn failure_type(&self) -> &str;

    /// Whether a retry cannot help. It is a veto, unless it [can be overruled](Self::can_be_overruled).
    fn is_non_retryable(&self) -> bool {
        false
    }

    /// Whether [`is_non_retryable`](Self::is_non_retryable) is only a protocol's default, as for an
    /// HTTP 403, so that `retry_only` and `classify` may retry it all the same.
    fn can_be_overruled(&self) -> bool {
        false
    }

    /// Whether the work was called off. A cancellation is never retried and reaches no filter.
    fn is_cancelled(&self) -> bool {
        false
    }

    /// How long the server asked the client to wait. It can only lengthen the computed wait.
    fn retry_after(&self) -> Option<Duration> {
        None
    }

    /// Extra text for a workflow engine to record with the failure. It is never logged.
    fn details(&self) -> Option<&str> {
        None
    }

    /// Whether a policy should ignore this error's causes, other than a cancellation or invalid
    /// options. `#[failure(retryable)]` sets it.
    fn hides_causes(&self) -> bool {
        false
    }

    /// The failure that this one wraps, where `source()` does not lead to it or would hide its
    /// contexts, as with a field of type `anyhow::Error`.
    fn wrapped(&self) -> Option<&dyn Failure> {
        None
    }

    /// This value as an `Error`, for generic code that knows it only as a `Failure`. The derive
    /// fills it in; by hand, write `Some(self)`.
    fn as_error(&self) -> Option<&(dyn Error + 'static)> {
        None
    }

    /// All that a policy reads of this error, apart from its causes.
    #[doc(hidden)]
    fn __facts(&self) -> Facts<'_> {
        Facts::of(self)
    }

    /// The failure type that stands for a variant, written as `Gone` or `ApiError::Gone`.
    #[doc(hidden)]
    #[must_use]
    fn __variant_name(_variant: &str) -> Option<&'static str>
    where
        Self: Sized,
    {
        None
    }

    /// This error in a box that is `Send`, if its type is known to be.
    #[doc(hidden)]
    fn __park(self) -> Option<Parked<Self>>
    where
        Self: Sized,
    {
        None
    }
}

/// Holds an `E`, and is `Send` even in generic code that cannot tell whether `E` is.
pub type Parked<E> = Box<dyn FnOnce() -> E + Send + Sync>;

/// Parks a value whose type is known to allow it.
pub fn park<E: Send + Sync + 'static>(error: E) -> Parked<E> {
    Box::new(move || error)
}

/// Fills in the methods that are the same for every `Error` that is `Send` and `Sync`.
macro_rules! plain_error {
    () => {
        fn as_error(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(self)
        }

        fn __park(self) -> Option<$crate::failure::Parked<Self>> {
            Some($crate::failure::park(self))
        }
    };
}
pub(crate) use plain_error;

/// What one failure says for itself.
#[derive(Clone, Copy, Default)]
pub struct Facts<'a> {
    /// Its failure type. A mere holder, such as `anyhow::Error`, has none.
    pub name: Option<&'a str>,
    /// The other names that a list can match.
    pub path: Option<TypePath>,
    /// Whether and when to retry it.
    pub flags: Flags,
    /// Its [details](Failure::details).
    pub details: Option<&'a str>,
    /// See [`Failure::hides_causes`].
    pub hides_causes: bool,
    /// The failure itself, for patterns to downcast.
    pub value: Option<&'a dyn Any>,
    /// What it wraps, if it knows better than `source()`.
    pub cause: Option<View<'a>>,
}

impl<'a> Facts<'a> {
    /// Asks the failure's public methods.
    pub fn of(failure: &'a (impl Failure + ?Sized)) -> Self {
        let severity = match failure.is_non_retryable() {
            _ if failure.is_cancelled() => Severity::Cancelled,
            true if failure.can_be_overruled() => Severity::FinalByDefault,
            true => Severity::NonRetryable,
            false => Severity::Retryable,
        };
        Self {
            name: Some(failure.failure_type()),
            flags: Flags { severity, hint: failure.retry_after() },
            details: failure.details(),
            hides_causes: failure.hides_causes(),
            cause: failure.wrapped().map(View::of_failure),
            ..Self::default()
        }
    }

    /// For a value that only holds an error, and has nothing to say for itself.
    #[must_use]
    pub fn holding(held: View<'a>) -> Self {
        Self { cause: Some(held), ..Self::default() }
    }
}

/// An error of any type, seen through whichever traits it is known to have.
#[derive(Clone, Copy, Default)]
pub struct View<'a> {
    pub(crate) failure: Option<&'a dyn Failure>,
    /// In place of `failure`, where that may be unsized and so cannot become a `dyn Failure`.
    pub(crate) pointer: Option<&'a dyn PointsToFailure>,
    pub(crate) error: Option<&'a (dyn Error + 'a)>,
    /// The same as `error`, if it is known to be `'static` and so can be downcast.
    pub(crate) downcastable: Option<&'a (dyn Error + 'static)>,
    /// The report in whose chain the error stands.
    pub(crate) report: Option<Report<'a>>,
    /// The name of a type that is no `Failure`.
    pub(crate) type_name: Option<&'static str>,
    /// The text of a value that is no `Error`.
    pub(crate) text: Option<Text<'a>>,
}

impl<'a> View<'a> {
    /// Sees an error as a `Failure`.
    #[must_use]
    pub fn of_failure(failure: &'a dyn Failure) -> Self {
        let view =
            Self { failure: Some(failure), text: Some(Text::Name(failure)), ..Self::default() };
        view.with_error(failure.as_error())
    }

    pub(crate) fn of_error(error: &'a (dyn Error + 'static)) -> Self {
        Self::default().with_error(Some(error))
    }

    #[cfg(any(feature = "anyhow", feature = "eyre"))]
    pub(crate) fn of_report(report: Report<'a>) -> Self {
        Self { report: Some(report), ..Self::of_error(report.error()) }
    }

    /// Adds the error as a value that can be downcast, if the caller has it as one.
    #[must_use]
    pub fn with_error(self, error: Option<&'a (dyn Error + 'static)>) -> Self {
        error.map_or(self, |error| Self { error: Some(error), downcastable: Some(error), ..self })
    }

    pub(crate) fn is_failure(&self) -> bool {
        self.failure.is_some() || self.pointer.is_some()
    }

    /// What the error says for itself, if it is known to be a `Failure`.
    pub(crate) fn facts(&self) -> Option<Facts<'a>> {
        self.failure.map(Failure::__facts).or_else(|| Some(self.pointer?.facts()))
    }

    /// The value as text, if it is known to have more than a name.
    pub(crate) fn text(&self) -> Option<&'a dyn Display> {
        match self.text {
            Some(Text::Display(text)) => Some(text),
            _ => Some(self.error?),
        }
    }

    /// The error, or a stand-in with its text.
    pub(crate) fn printable(&self) -> Option<&dyn Error> {
        self.error.or_else(|| Some(self.text.as_ref()?))
    }
}

pub(crate) trait PointsToFailure {
    fn facts(&self) -> Facts<'_>;
}

impl<P: Deref<Target: Failure>> PointsToFailure for P {
    fn facts(&self) -> Facts<'_> {
        P::Target::__facts(self)
    }
}

/// The text of a value that is no `Error`.
#[derive(Clone, Copy)]
pub(crate) enum Text<'a> {
    Display(&'a dyn Display),
    Debug(&'a dyn Debug),
    Name(&'a dyn Failure),
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Display(value) => value.fmt(f),
            Self::Debug(value) => value.fmt(f),
            Self::Name(failure) => f.write_str(failure.failure_type()),
        }
    }
}

impl Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Error for Text<'_> {}
