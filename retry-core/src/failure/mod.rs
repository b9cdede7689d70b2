//! What an error says about being retried.

mod application;
mod chain;
mod class;
mod erased;
mod inspect;
mod standard;
mod view;

use std::error::Error;
use std::time::Duration;

pub use application::{ApplicationFailure, Cancelled};
#[cfg(feature = "reqwest")]
pub(crate) use chain::chain;
pub use chain::{Holder, Registration, downcast, find_failure};
pub use class::FailureClass;
pub use erased::{Erased, ErasedError};
pub use inspect::{
    AsError, ByDebug, ByDeref, ByDisplay, ByError, ByFailure, ByFailureAndError, Inspect, Opaque,
};
pub use view::View;

/// An error that has a name, and can say that it should not be retried, or not yet.
///
/// It is optional for an annotated function, and usually derived.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not implement `Failure`",
    note = "add `#[derive(method_retry::Failure)]` to it, or classify it yourself with `retry_if`"
)]
pub trait Failure {
    /// The name that `do_not_retry` lists match, exactly and case included.
    fn failure_type(&self) -> &str;

    /// Whether a retry cannot help. No list or filter overrules `true`.
    fn is_non_retryable(&self) -> bool {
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

    /// This value as an `Error`, for generic code that knows it only as a `Failure`. The derive
    /// fills it in; by hand, write `Some(self)`.
    fn as_error(&self) -> Option<&(dyn Error + 'static)> {
        None
    }

    /// Set for an erased error, which speaks for whatever it holds.
    #[doc(hidden)]
    fn __erased(&self) -> Option<Erased<'_>> {
        None
    }

    /// The failure type that matches the variant with this identifier, and no other.
    #[doc(hidden)]
    #[must_use]
    fn __variant_name(_variant: &str) -> Option<&'static str>
    where
        Self: Sized,
    {
        None
    }
}

/// Implements [`Failure::as_error`] for a type that is an `Error`.
macro_rules! as_error {
    () => {
        fn as_error(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(self)
        }
    };
}
pub(crate) use as_error;
