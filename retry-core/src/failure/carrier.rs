//! A stand-in for a failure that cannot itself be reached.

use std::borrow::Cow;
use std::error::Error;
use std::sync::Arc;
use std::{fmt, iter};

use super::class::{FailureClass, Flags, Severity};
use super::definition::{Facts, Failure, View, plain_error};
use super::path::TypePath;

/// Ends the list of causes of an error that is its own source.
const MOST_CAUSES: usize = 32;

/// Has the name and flags of another failure.
///
/// `#[error(transparent)]` hides the error that it wraps, but forwards `source()`. So this
/// library's errors have a carrier as their source, and keep their meaning behind such a wrapper.
#[derive(Clone, Debug)]
pub struct Carrier {
    pub(crate) name: Cow<'static, str>,
    pub(crate) path: Option<TypePath>,
    pub(crate) flags: Flags,
    /// See [`Failure::hides_causes`].
    pub(crate) hides_causes: bool,
    /// Where one carrier stands for a whole chain of errors, the carrier of the next one.
    pub(crate) next: Option<Box<Carrier>>,
    /// The cause of an `ApplicationFailure`, which `source()` shows and a policy ignores.
    pub(crate) source: Option<Arc<dyn Error + Send + Sync>>,
}

impl Carrier {
    /// A carrier with no hint.
    #[must_use]
    pub const fn new(name: &'static str, path: Option<TypePath>, severity: Severity) -> Self {
        let (name, flags) = (Cow::Borrowed(name), Flags::new(severity));
        Self { name, path, flags, hides_causes: false, next: None, source: None }
    }

    /// For a failure that [hides its causes](Failure::hides_causes).
    #[must_use]
    pub const fn hiding_causes(mut self) -> Self {
        self.hides_causes = true;
        self
    }

    pub(crate) fn named(name: impl Into<String>, flags: Flags) -> Self {
        Self { name: Cow::Owned(name.into()), flags, ..Self::new("", None, flags.severity) }
    }
}

/// A carrier only repeats what its owner says, so it plays no part in comparing owners.
impl PartialEq for Carrier {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Carrier {}

impl fmt::Display for Carrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.flags.class() {
            FailureClass::NonRetryable | FailureClass::Cancelled => f.write_str("not retryable"),
            FailureClass::RetryAfter(wait) => write!(f, "retryable after {wait:?}"),
            FailureClass::Retryable | FailureClass::TimedOut => f.write_str("retryable"),
        }
    }
}

impl Error for Carrier {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl Failure for Carrier {
    fn failure_type(&self) -> &str {
        &self.name
    }

    fn is_non_retryable(&self) -> bool {
        self.flags.class() == FailureClass::NonRetryable
    }

    fn can_be_overruled(&self) -> bool {
        self.flags.severity == Severity::FinalByDefault
    }

    fn is_cancelled(&self) -> bool {
        self.flags.severity == Severity::Cancelled
    }

    fn retry_after(&self) -> Option<std::time::Duration> {
        self.flags.hint
    }

    plain_error!();

    fn __facts(&self) -> Facts<'_> {
        Facts {
            name: Some(&self.name),
            path: self.path,
            flags: self.flags,
            hides_causes: self.hides_causes || self.source.is_some(),
            cause: self.next.as_deref().map(|next| View::of_failure(next)),
            ..Facts::default()
        }
    }
}

/// The causes of an error that are worth showing to a person: all but the carriers.
pub(crate) fn causes(error: &dyn Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    let all = iter::successors(error.source(), |&cause| cause.source());
    all.take(MOST_CAUSES).filter(|cause| !cause.is::<Carrier>())
}
