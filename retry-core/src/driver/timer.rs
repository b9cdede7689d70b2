//! A tokio timer that is made when first needed and then reused.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};
use std::time::Instant;

use pin_project_lite::pin_project;
use tokio::task::coop::{has_budget_remaining, unconstrained};
use tokio::time::{Sleep, sleep_until};

pin_project! {
    #[derive(Default)]
    pub(super) struct Timer {
        #[pin]
        sleep: Option<Sleep>,
    }
}

impl Timer {
    #[inline(always)]
    pub(super) fn set_deadline(self: Pin<&mut Self>, deadline: Instant) {
        let mut sleep = self.project().sleep;
        match sleep.as_mut().as_pin_mut() {
            Some(sleep) => sleep.reset(deadline.into()),
            None => sleep.set(Some(sleep_until(deadline.into()))),
        }
    }

    #[inline(always)]
    pub(super) fn is_elapsed(&self) -> bool {
        self.sleep.as_ref().is_some_and(Sleep::is_elapsed)
    }

    /// Ready once the deadline has passed, or at once if none was ever set.
    #[inline(always)]
    pub(super) fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        (self.project().sleep.as_pin_mut()).map_or(Poll::Ready(()), |sleep| sleep.poll(cx))
    }

    /// As `poll`, even when the task's cooperative budget is spent, which a busy attempt does on
    /// every poll.
    #[inline(always)]
    pub(super) fn poll_regardless(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        if has_budget_remaining() { self.poll(cx) } else { self.poll_unconstrained(cx) }
    }

    #[cold]
    fn poll_unconstrained(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        pin!(unconstrained(poll_fn(|cx| self.as_mut().poll(cx)))).poll(cx)
    }
}
