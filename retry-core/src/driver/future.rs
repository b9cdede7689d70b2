//! The driver for async code.

use std::ops::ControlFlow;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use pin_project_lite::pin_project;

use super::attempt::{Clock, after};
use super::course::{Ending, History, Keep, Setback, accept, begin, refuse};
use super::timer::Timer;
use super::{Attempt, Operation};
use crate::policy::{Layers, Timeouts};
use crate::{RetryError, RetryOptions};

pin_project! {
    /// Runs the attempts of `O`, which are futures of type `F`, and keeps its last error in `K`.
    ///
    /// `F` is a parameter because a field of type `O::Started` would keep rustc from proving
    /// that a future which awaits this one is `Send`.
    pub struct Driver<O, F, K> {
        #[pin]
        attempt: Option<F>,
        pub(super) operation: O,
        started: Option<Instant>,
        retries: Option<Pin<Box<Retries<K>>>>,
    }
}

pin_project! {
    /// Everything that a first success does not need, behind one pointer.
    #[derive(Default)]
    struct Retries<K> {
        #[pin]
        timer: Timer,
        history: History<K>,
    }
}

impl<O, F, K> Driver<O, F, K>
where
    O: Operation<Started = F>,
    F: Future<Output = O::Finished>,
    K: Keep<O::Error>,
{
    #[inline]
    pub(crate) fn new(operation: O) -> Self {
        Self {
            attempt: None,
            operation,
            started: None,
            retries: None,
        }
    }

    pub(super) fn parts(self: Pin<&mut Self>) -> (&mut O, Pin<&mut Option<F>>) {
        let this = self.project();
        (this.operation, this.attempt)
    }

    /// Polls the call, and passes its error through `convert`.
    #[inline]
    pub(crate) fn drive<E>(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        overrides: Option<&RetryOptions>,
        convert: impl FnOnce(&mut O, RetryError<O::Error>) -> E,
    ) -> Poll<Result<O::Ok, E>> {
        let mut this = self.project();
        let operation = this.operation;
        let ending = 'call: {
            if this.attempt.is_none() {
                let next = if let Some(retries) = this.retries {
                    let layers = operation.layers(overrides);
                    ready!(retries.as_mut().poll_wait(cx, layers, *this.started))
                } else {
                    match begin(
                        operation,
                        overrides,
                        Timeouts::Applied,
                        Clock::Tokio,
                        this.started,
                    ) {
                        Ok(first) => first,
                        Err(invalid) => break 'call Err(refuse(operation, invalid)),
                    }
                };
                this.attempt.set(Some(operation.start(next)));
            }
            let Some(attempt) = this.attempt.as_mut().as_pin_mut() else {
                unreachable!("an attempt was just started");
            };
            let finished = ready!(attempt.poll(cx));
            this.attempt.set(None);
            match accept(operation, overrides, finished) {
                Ok(value) => {
                    operation.release();
                    return Poll::Ready(Ok(value));
                }
                Err(setback) => {
                    let (retries, started) = (this.retries, *this.started);
                    ready!(Self::recover(
                        operation, retries, cx, overrides, started, setback
                    ))
                }
            }
        };
        let ending = ending.map_err(|error| convert(operation, error));
        operation.release();
        Poll::Ready(ending)
    }

    /// Ends the call, or starts its wait and stays pending.
    #[cold]
    #[inline(never)]
    fn recover(
        operation: &mut O,
        retries: &mut Option<Pin<Box<Retries<K>>>>,
        cx: &mut Context<'_>,
        overrides: Option<&RetryOptions>,
        started: Option<Instant>,
        setback: Setback<O::Ok, O::Error>,
    ) -> Poll<Ending<O>> {
        let retries = retries.get_or_insert_with(|| Box::pin(Retries::default()));
        let retries = retries.as_mut().project();
        let now = started.map(|_| Clock::Tokio.now());
        let elapsed = now
            .zip(started)
            .map_or(Duration::ZERO, |(now, started)| now - started);
        match retries
            .history
            .recover(operation, overrides, elapsed, setback)
        {
            ControlFlow::Break(ending) => Poll::Ready(ending),
            ControlFlow::Continue(wait) => {
                start_wait(retries.timer, cx, now, wait);
                Poll::Pending
            }
        }
    }
}

/// Arranges for the task to be woken after `wait`. A zero wait only yields to other tasks.
fn start_wait(
    mut timer: Pin<&mut Timer>,
    cx: &mut Context<'_>,
    now: Option<Instant>,
    wait: Duration,
) {
    if !wait.is_zero() {
        let now = now.unwrap_or_else(|| Clock::Tokio.now());
        timer.as_mut().arm(after(now, wait));
        if timer.poll(cx).is_pending() {
            return;
        }
    }
    cx.waker().wake_by_ref();
}

impl<K> Retries<K> {
    #[inline(never)]
    fn poll_wait(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        layers: Layers<'_>,
        started: Option<Instant>,
    ) -> Poll<Attempt> {
        let this = self.project();
        ready!(this.timer.poll(cx));
        Poll::Ready((this.history.progress).next_attempt(layers, started, Clock::Tokio))
    }
}
