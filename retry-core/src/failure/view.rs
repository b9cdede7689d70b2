//! An error of any type, seen through whichever traits it has.

use std::error::Error;
use std::fmt::{self, Debug, Display};

use super::chain::{as_failure, chain, downcast};
use super::{Cancelled, Failure, FailureClass};
use crate::InvalidOptions;
use crate::error::gave_up;

/// An error with its type erased, so that classification is compiled once.
pub struct View<'a> {
    /// The error's own answer, which outranks those of its causes.
    own: Option<&'a dyn Failure>,
    /// Where the search for other failures starts.
    causes: Option<&'a (dyn Error + 'static)>,
    error: Option<&'a (dyn Error + 'a)>,
    text: Option<Text<'a>>,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub(super) fn new(
        failure: Option<&'a dyn Failure>,
        erased: Option<&'a (dyn Error + 'static)>,
        error: Option<&'a (dyn Error + 'a)>,
        text: Option<Text<'a>>,
    ) -> Self {
        let own = failure.filter(|failure| !failure.__is_erased());
        let causes = match (erased, error) {
            // Only an `io::Error` has a cause that `source()` skips.
            (Some(erased), _) if own.is_none() || erased.is::<std::io::Error>() => Some(erased),
            (_, Some(error)) => error.source().filter(|_| gave_up(error).is_none()),
            _ => None,
        };
        Self {
            own,
            causes,
            error,
            text,
        }
    }

    /// The failures that speak for the error, outermost first.
    pub(crate) fn failures(&self) -> impl Iterator<Item = &'a dyn Failure> {
        let causes = self.causes.filter(|_| self.own.is_none());
        self.own
            .into_iter()
            .chain(chain(causes).filter_map(as_failure))
    }

    pub(crate) fn failure(&self) -> Option<&'a dyn Failure> {
        self.own.or_else(|| self.failures().next())
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.failures().any(|it| it.failure_type() == name)
    }

    /// The class by flags alone. No wrapper makes a cancellation or invalid options retryable.
    #[inline(always)]
    pub(crate) fn class(&self) -> FailureClass {
        let own = self.own.map(FailureClass::of);
        match self.causes {
            None => own.unwrap_or(FailureClass::Retryable),
            Some(_) => self.class_with_causes(own),
        }
    }

    fn class_with_causes(&self, own: Option<FailureClass>) -> FailureClass {
        let first = own.or_else(|| self.failure().map(FailureClass::of));
        let mut class = first.unwrap_or(FailureClass::Retryable);
        for cause in chain(self.causes) {
            let inner = gave_up(cause).map(FailureClass::of);
            if downcast::<Cancelled>(cause).is_some() || inner == Some(FailureClass::Cancelled) {
                return FailureClass::Cancelled;
            }
            if !class.is_final()
                && (cause.is::<InvalidOptions>() || inner == Some(FailureClass::NonRetryable))
            {
                class = FailureClass::NonRetryable;
            }
        }
        class
    }

    /// The error, or a stand-in with its text.
    pub(crate) fn error(&self) -> Option<&dyn Error> {
        self.error.or_else(|| Some(self.text.as_ref()?))
    }
}

/// The text of a value that is not an `Error`.
pub enum Text<'a> {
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
