//! The one timer of an async call, which ends its waits and cuts its attempts.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use pin_project_lite::pin_project;

use super::clock::Instant;
use super::sleep::InlineSleep;
use super::sleep::sleeper::Sleeper;
#[cfg(feature = "config")]
use super::spare::Spares;
use crate::rare::Rare;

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
        const { assert!(S::EXISTS, crate::__no_timer!()) };
        let this = self.project();
        match this.deadline {
            Some(deadline) => this.sleeper.poll_until(deadline, cx),
            None => Poll::Pending,
        }
    }
}

/// Allocates the runtime's timer when it is first needed, which keeps a future small. An annotation
/// with a timeout has an `InlineSleep` instead.
#[derive(Default)]
pub struct BoxedSleep(Rare<Pin<Box<InlineSleep>>>);

impl Sleeper for BoxedSleep {
    const EXISTS: bool = InlineSleep::EXISTS;

    fn poll_until(self: Pin<&mut Self>, deadline: &Instant, cx: &mut Context<'_>) -> Poll<()> {
        let sleep = self.get_mut().0.get_or_insert_with(|| {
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
        if self.0.is_some() {
            keep(self.0.take());
        }
    }
}
