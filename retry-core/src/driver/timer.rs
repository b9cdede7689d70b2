//! A tokio timer that is made when first needed and then reused.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Instant;

use pin_project_lite::pin_project;
use tokio::time::{Sleep, sleep_until};

pin_project! {
    #[derive(Default)]
    pub(super) struct Timer {
        #[pin]
        sleep: Option<Sleep>,
    }
}

impl Timer {
    /// Registers the deadline with the runtime.
    #[inline]
    pub(super) fn arm(self: Pin<&mut Self>, deadline: Instant) {
        let mut sleep = self.project().sleep;
        if sleep.is_none() {
            sleep.set(Some(sleep_until(deadline.into())));
        }
        if let Some(sleep) = sleep.as_pin_mut() {
            sleep.reset(deadline.into());
        }
    }

    /// Ready once the deadline has passed, or at once if none was ever set.
    #[inline]
    pub(super) fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let Some(mut sleep) = self.project().sleep.as_pin_mut() else {
            return Poll::Ready(());
        };
        // `Sleep` stays pending while the task's cooperative budget is spent, and a busy attempt
        // spends it on every poll.
        if sleep.as_mut().poll(cx).is_ready() || sleep.is_elapsed() {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }
}
