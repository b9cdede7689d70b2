//! An error of any type, seen through whichever traits it has.

use std::error::Error;
use std::fmt::{self, Debug, Display};

use super::chain::first_cause;
use super::{Cancelled, Erased, Failure, FailureClass};
use crate::InvalidOptions;
use crate::error::gave_up;

/// An error with its type erased, so that classification is compiled once.
pub struct View<'a> {
    /// The error's own answer, which outranks those of its causes.
    own: Option<&'a dyn Failure>,
    /// Where the search for other failures starts.
    causes: Option<Erased<'a>>,
    error: Option<&'a (dyn Error + 'a)>,
    text: Option<Text<'a>>,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub(super) fn new(
        failure: Option<&'a dyn Failure>,
        erased: Option<Erased<'a>>,
        error: Option<&'a (dyn Error + 'a)>,
        text: Option<Text<'a>>,
    ) -> Self {
        let (own, causes) = match (erased, error) {
            (Some(_), _) => (None, erased),
            (None, Some(error)) => {
                let known = failure.and_then(Failure::as_error);
                (failure.or_else(|| ours(error)), first_cause(error, known).map(Erased::from))
            }
            (None, None) => (failure, None),
        };
        Self { own, causes, error, text }
    }

    /// The failures that speak for the error, outermost first.
    pub(crate) fn failures(&self) -> impl Iterator<Item = &'a dyn Failure> {
        let causes = self.causes.filter(|_| self.own.is_none());
        self.own.into_iter().chain(causes.into_iter().flat_map(Erased::failures))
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
            Some(causes) => class_with_causes(own, causes),
        }
    }

    /// The error, or a stand-in with its text.
    pub(crate) fn error(&self) -> Option<&dyn Error> {
        self.error.or_else(|| Some(self.text.as_ref()?))
    }
}

fn class_with_causes(own: Option<FailureClass>, causes: Erased<'_>) -> FailureClass {
    let first = own.or_else(|| causes.failures().next().map(FailureClass::of));
    let is_invalid = |cause: &(dyn Error + 'static)| {
        cause.is::<InvalidOptions>() || gave_up(cause).is_some_and(Failure::is_non_retryable)
    };
    if first == Some(FailureClass::Cancelled) || causes.failures().any(Failure::is_cancelled) {
        FailureClass::Cancelled
    } else if causes.chain().any(is_invalid) {
        FailureClass::NonRetryable
    } else {
        first.unwrap_or(FailureClass::Retryable)
    }
}

/// Recognises our own errors in generic code, which may have no way to downcast.
fn ours(error: &dyn Error) -> Option<&'static dyn Failure> {
    #[expect(deprecated)]
    if error.description() == Cancelled.description() {
        return Some(&Cancelled);
    }
    Some(gave_up(error)?)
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
