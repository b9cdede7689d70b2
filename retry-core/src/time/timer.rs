//! The timer of an async call, which ends its waits and cuts its attempts.
//!
//! The runtime's timer behind it is boxed, except that a cut can use one in a [`SleepSlot`].

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use pin_project_lite::pin_project;

use super::boxed::BoxedSleep;
use super::clock::Instant;
use super::sleep::InlineSleep;
use super::sleep::sleeper::Sleeper;

/// In a browser, a task that only yields keeps timers and I/O from running, so it must sleep.
pub(crate) const SHORTEST_WAIT: Duration =
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        Duration::from_millis(1)
    } else {
        Duration::ZERO
    };

pin_project! {
    /// A deadline that can be moved. The runtime hears of it only when it is polled, so an attempt
    /// that never waits needs no timer.
    #[derive(Default)]
    pub(crate) struct Timer<S> {
        pub(crate) deadline: Option<Instant>,
        #[pin]
        sleeper: S,
    }
}

impl<S: Sleeper> Timer<S> {
    /// For a timer that is pinned.
    #[inline]
    pub(crate) fn set_deadline(self: Pin<&mut Self>, deadline: Option<Instant>) {
        *self.project().deadline = deadline;
    }

    /// Ready once the deadline has passed. With no deadline, it is never ready.
    #[inline]
    pub(crate) fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        const { assert!(S::EXISTS, crate::__no_timer!()) };
        let this = self.project();
        match this.deadline {
            Some(deadline) => this.sleeper.poll_until(deadline, cx),
            None => Poll::Pending,
        }
    }
}

impl Timer<BoxedSleep> {
    #[inline]
    pub(crate) fn has_allocated(&self) -> bool {
        self.sleeper.has_allocated()
    }

    /// As `poll`, but it allocates nothing if `slot` has room for the runtime's timer.
    #[inline]
    pub(crate) fn poll_with(
        &mut self,
        slot: Pin<&mut impl SleepSlot>,
        cx: &mut Context<'_>,
    ) -> Poll<()> {
        match (slot.sleep(), &self.deadline) {
            (Some(sleep), Some(deadline)) => sleep.poll_until(deadline, cx),
            _ => Pin::new(self).poll(cx),
        }
    }
}

/// Room in a call's future for the timer that cuts its attempts: `InlineSleep` if the annotation has
/// a timeout, and otherwise `()`, which keeps the future small.
pub trait SleepSlot: Default {
    /// The timer, if there is room for one.
    fn sleep(self: Pin<&mut Self>) -> Option<Pin<&mut InlineSleep>>;
}

impl SleepSlot for () {
    #[inline]
    fn sleep(self: Pin<&mut Self>) -> Option<Pin<&mut InlineSleep>> {
        None
    }
}

impl SleepSlot for InlineSleep {
    #[inline]
    fn sleep(self: Pin<&mut Self>) -> Option<Pin<&mut InlineSleep>> {
        Some(self)
    }
}
