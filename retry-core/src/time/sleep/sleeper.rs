//! What a call needs of a runtime.

use std::pin::Pin;
use std::task::{Context, Poll};

use crate::time::clock::Instant;

/// Where a timer keeps the runtime's `Sleep`.
pub trait Sleeper: Default {
    /// Whether a feature provides a timer.
    const EXISTS: bool = true;

    /// Ready once `deadline` has passed.
    fn poll_until(self: Pin<&mut Self>, deadline: &Instant, cx: &mut Context<'_>) -> Poll<()>;
}

/// The compile error for async code with no timer.
#[doc(hidden)]
#[macro_export]
macro_rules! __no_timer {
    () => {
        "async retries need a timer: enable method-retry's feature `tokio`, or `futures-timer` \
         for any other executor"
    };
}
