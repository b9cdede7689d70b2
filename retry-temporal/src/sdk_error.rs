//! What the SDK's errors mean to a policy, wherever they are among an error's causes.

use std::error::Error;
use std::time::Duration;

use method_retry::__private::{Facts, Registration, inventory};
use method_retry::Failure;
use ref_cast::RefCast;
use temporalio_common::error::{ActivityFailureError, ChildWorkflowFailureError};
use temporalio_sdk::{ApplicationFailure, OutgoingWorkflowError};

/// The SDK's application failure as a [`Failure`].
#[derive(RefCast)]
#[repr(transparent)]
pub(crate) struct Application(ApplicationFailure);

impl Application {
    fn name(&self) -> Option<&str> {
        self.0.type_name().filter(|name| !name.is_empty())
    }
}

impl Failure for Application {
    fn failure_type(&self) -> &str {
        self.name().unwrap_or_default()
    }

    fn is_non_retryable(&self) -> bool {
        self.0.is_non_retryable()
    }

    fn retry_after(&self) -> Option<Duration> {
        self.0.next_retry_delay()
    }

    /// One with no type is what `?` makes of any error, so it only holds that error.
    fn hides_causes(&self) -> bool {
        self.name().is_some()
    }

    fn as_error(&self) -> Option<&(dyn Error + 'static)> {
        Some(&self.0)
    }

    fn __facts(&self) -> Facts<'_> {
        Facts { name: self.name(), ..Facts::of(self) }
    }
}

/// An activity or a child that Temporal gave up on. The verdict beneath it was for that policy,
/// and the workflow's own may still retry.
struct GaveUp;

impl Failure for GaveUp {
    fn failure_type(&self) -> &'static str {
        ""
    }

    fn __facts(&self) -> Facts<'_> {
        Facts { hides_causes: true, ..Facts::default() }
    }
}

/// As `register_failure!`, which takes only a type that is itself a `Failure`.
macro_rules! register {
    ($($error:ty => $as_failure:expr,)*) => {$(
        inventory::submit! {
            Registration {
                find: |holder| holder.error_or_context::<$error>().and_then($as_failure),
                convert: |_, _| (),
                size: size_of::<$error>(),
                variants: &[],
            }
        }
    )*};
}

register! {
    ApplicationFailure => |failure| Some(Application::ref_cast(failure) as &dyn Failure),
    // It is transparent, so `source()` skips the failure in it.
    OutgoingWorkflowError => |error| match error {
        OutgoingWorkflowError::Application(it) => Some(Application::ref_cast(it) as &dyn Failure),
        _ => None,
    },
    ActivityFailureError => |_| Some(&GaveUp as &dyn Failure),
    ChildWorkflowFailureError => |_| Some(&GaveUp as &dyn Failure),
}
