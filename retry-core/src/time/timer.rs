//! The one timer of an async call, which ends its waits and cuts its attempts.

use std::pin::{Pin, pin};
use std::task::{Context, Poll};
use std::time::Instant;

use pin_project_lite::pin_project;
use tokio::task::coop::{has_budget_remaining, unconstrained};
use tokio::time::{Sleep, sleep_until};

#[cfg(feature = "config")]
use super::spare::Spares;
use crate::rare::Rare;

pin_project! {
    /// A deadline that can be moved. The runtime hears of it only when it is polled, so an attempt
    /// that never waits needs no timer.
    #[derive(Default)]
    pub(crate) struct Timer<S> {
        deadline: Option<Instant>,
        #[pin]
        sleeper: S,
    }
}

impl<S: Sleeper> Timer<S> {
    #[inline]
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    #[inline]
    pub(crate) fn set(self: Pin<&mut Self>, deadline: Option<Instant>) {
        *self.project().deadline = deadline;
    }

    /// Ready once the deadline has passed. With no deadline, it is never ready.
    #[inline]
    pub(crate) fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let this = self.project();
        match this.deadline {
            Some(deadline) => this.sleeper.poll_until(deadline, cx),
            None => Poll::Pending,
        }
    }
}

/// Where a timer keeps the runtime's `Sleep`.
pub trait Sleeper: Default {
    /// Ready once `deadline` has passed.
    fn poll_until(self: Pin<&mut Self>, deadline: &Instant, cx: &mut Context<'_>) -> Poll<()>;
}

pin_project! {
    /// Keeps it in the call's future, for an annotation with a timeout.
    #[derive(Default)]
    pub struct InlineSleep {
        #[pin]
        sleep: Option<Sleep>,
    }
}

impl Sleeper for InlineSleep {
    #[inline]
    fn poll_until(self: Pin<&mut Self>, deadline: &Instant, cx: &mut Context<'_>) -> Poll<()> {
        let (mut slot, deadline) = (self.project().sleep, (*deadline).into());
        if slot.is_none() {
            slot.set(Some(sleep_until(deadline)));
        }
        let mut sleep = slot.as_pin_mut().expect("it was just set");
        if sleep.deadline() != deadline {
            sleep.as_mut().reset(deadline);
        }
        // A busy attempt spends the task's whole cooperative budget, and must still be cut.
        if has_budget_remaining() { sleep.poll(cx) } else { pin!(unconstrained(sleep)).poll(cx) }
    }
}

/// Allocates it when it is first needed, which keeps other futures small.
#[derive(Default)]
pub struct BoxedSleep(Rare<Pin<Box<InlineSleep>>>);

impl Sleeper for BoxedSleep {
    fn poll_until(self: Pin<&mut Self>, deadline: &Instant, cx: &mut Context<'_>) -> Poll<()> {
        let sleep = self.get_mut().0.0.get_or_insert_with(|| {
            #[cfg(feature = "config")]
            if let Ok(Some(spare)) = SPARES.try_with(Spares::take) {
                return spare;
            }
            Box::into_pin(Box::default())
        });
        sleep.as_mut().poll_until(deadline, cx)
    }
}

#[cfg(feature = "config")]
thread_local! {
    static SPARES: Spares<InlineSleep> = const { Spares::new() };
}

#[cfg(feature = "config")]
impl Drop for BoxedSleep {
    #[inline]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn keep(sleep: Option<Pin<Box<InlineSleep>>>) {
            _ = SPARES.try_with(|spares| sleep.map(|sleep| spares.put(sleep)));
        }
        if self.0.0.is_some() {
            keep(self.0.0.take());
        }
    }
}
