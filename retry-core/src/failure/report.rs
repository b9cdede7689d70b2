//! The error handles that can hold a context of any type.

use std::error::Error;
use std::fmt::{Debug, Display};

/// An `anyhow::Error` or an `eyre::Report`. Its contexts are not in its `source()` chain as values,
/// so only the handle itself can find them.
#[derive(Clone, Copy)]
pub enum Report<'a> {
    /// anyhow's.
    #[cfg(feature = "anyhow")]
    Anyhow(&'a anyhow::Error),
    /// eyre's.
    #[cfg(feature = "eyre")]
    Eyre(&'a eyre::Report),
    /// Uses the lifetime in a build with neither.
    #[cfg(not(any(feature = "anyhow", feature = "eyre")))]
    Never(&'a std::convert::Infallible),
}

impl<'a> Report<'a> {
    #[cfg(any(feature = "anyhow", feature = "eyre"))]
    pub(super) fn error(self) -> &'a (dyn Error + 'static) {
        match self {
            #[cfg(feature = "anyhow")]
            Self::Anyhow(report) => &**report,
            #[cfg(feature = "eyre")]
            Self::Eyre(report) => &**report,
        }
    }

    /// The context or message of type `T` that `link`, one error of this report's chain, holds.
    #[must_use]
    pub fn context_in<T>(self, link: &dyn Error) -> Option<&'a T>
    where
        T: Display + Debug + Send + Sync + 'static,
    {
        let found: &T = match self {
            #[cfg(feature = "anyhow")]
            Self::Anyhow(report) => report.downcast_ref()?,
            #[cfg(feature = "eyre")]
            Self::Eyre(report) => report.downcast_ref()?,
            #[cfg(not(any(feature = "anyhow", feature = "eyre")))]
            Self::Never(_) => None?,
        };
        // The report does not say how deep the context is, but it is stored inside its link.
        let start = std::ptr::from_ref(link).addr();
        (start..=start + size_of_val(link))
            .contains(&std::ptr::from_ref(found).addr())
            .then_some(found)
    }
}
