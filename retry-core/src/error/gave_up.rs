//! How one policy sees the `RetryError` of another.

use std::error::Error;

use crate::{Failure, StopReason};

/// What a `RetryError` means to an outer policy.
pub(crate) struct GaveUp {
    pub(super) description: &'static str,
    reason: Option<StopReason>,
}

static RETRYABLE: GaveUp = GaveUp { description: "method-retry gave up", reason: None };
static CANCELLED: GaveUp =
    GaveUp { description: "method-retry was cancelled", reason: Some(StopReason::Cancelled) };
static INVALID: GaveUp = GaveUp {
    description: "method-retry has invalid options",
    reason: Some(StopReason::InvalidOptions),
};

impl GaveUp {
    pub(super) fn with(reason: StopReason) -> &'static Self {
        match reason {
            StopReason::Cancelled => &CANCELLED,
            StopReason::InvalidOptions => &INVALID,
            _ => &RETRYABLE,
        }
    }
}

impl Failure for GaveUp {
    fn failure_type(&self) -> &'static str {
        "RetryError"
    }

    fn is_non_retryable(&self) -> bool {
        self.reason == Some(StopReason::InvalidOptions)
    }

    fn is_cancelled(&self) -> bool {
        self.reason == Some(StopReason::Cancelled)
    }
}

/// Recognises a `RetryError` of any `E`. A downcast would need to know `E`, and `description` is
/// the one stable method through which an erased error can say what it is.
pub(crate) fn gave_up(error: &dyn Error) -> Option<&'static GaveUp> {
    #[expect(deprecated)]
    let description = error.description();
    [&RETRYABLE, &CANCELLED, &INVALID].into_iter().find(|marker| marker.description == description)
}
