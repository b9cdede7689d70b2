//! The driver for async code.

use std::ops::ControlFlow;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use pin_project_lite::pin_project;

use super::Operation;
use super::attempt::{Clock, after};
use super::cold::Cold;
use super::course::{Report, Setback, accept, begin, refuse};
use super::history::{History, Keep};
use super::operation::{Ask, no_answer};
use super::site::{OptionsSlot, Site};
use super::timer::Timer;
use crate::RetryOptions;
use crate::failure::Inspect;
use crate::options::Start;
use crate::policy::{Abilities, Layers, Timeouts};

pin_project! {
    /// Runs the attempts of `O`, which are futures of type `F`. It keeps the last error in `K`,
    /// and the run-time options in `S`.
    ///
    /// `F` is a parameter because a field of type `O::Started` would keep rustc from proving
    /// that a future which awaits this one is `Send`.
    pub struct Driver<O, F, K, S> {
        #[pin]
        attempt: Option<F>,
        operation: O,
        options: S,
        started: Option<Instant>,
        retries: Cold<Retries<K>>,
    }
}

impl<O, F, K, S> Driver<O, F, K, S>
where
    O: Operation<Started = F>,
    F: Future<Output = O::Finished>,
    K: Keep<O::Error>,
    S: OptionsSlot,
{
    #[inline(always)]
    pub(crate) fn new(operation: O, options: S) -> Self {
        Self { attempt: None, operation, options, started: None, retries: Cold(None) }
    }

    #[inline(always)]
    pub(super) fn abilities() -> Abilities {
        O::Inspect::abilities(Timeouts::Applied)
    }

    #[inline(always)]
    pub(super) fn layers<'a>(&'a self, overrides: Option<&'a RetryOptions>) -> Layers<'a> {
        Layers::new(self.operation.annotation(), self.options.get(), overrides)
    }

    pub(super) fn parts(self: Pin<&mut Self>) -> (&mut O, Pin<&mut Option<F>>) {
        let this = self.project();
        (this.operation, this.attempt)
    }

    /// The path of a first success. Everything else is a call to one of the cold functions below.
    #[inline(always)]
    pub(crate) fn drive<R: Report<O::Error>>(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        overrides: Option<&RetryOptions>,
    ) -> Poll<Result<O::Ok, R::Error>> {
        if self.attempt.is_none() {
            if self.retries.0.is_some() {
                ready!(self.as_mut().poll_wait(cx, overrides));
            } else if const { !(S::MAY_HOLD || R::OVERRIDES) } {
                // The compiler has checked the annotation, and now skips the branches below.
                let start = self.operation.annotation().summary.start;
                self.as_mut().start_first(start);
            } else if let Some(start) = self.layers(overrides).known_start(Self::abilities()) {
                self.as_mut().start_first(start);
            } else {
                self.as_mut().check_and_start::<R>(overrides)?;
            }
        }
        let mut this = self.as_mut().project();
        let Some(attempt) = this.attempt.as_mut().as_pin_mut() else {
            unreachable!("an attempt was just started");
        };
        let finished = ready!(attempt.poll(cx));
        this.attempt.set(None);
        let layers = Layers::new(this.operation.annotation(), this.options.get(), overrides);
        match accept(this.operation, layers, finished) {
            Ok(value) => {
                this.operation.release();
                Poll::Ready(Ok(value))
            }
            Err(setback) => self.recover::<R>(cx, overrides, setback),
        }
    }

    #[inline(always)]
    fn start_first(self: Pin<&mut Self>, start: Start) {
        let mut this = self.project();
        let first = begin(start, Clock::Tokio, this.started);
        this.attempt.set(Some(this.operation.start(first)));
    }

    #[cold]
    #[inline(never)]
    fn check_and_start<R: Report<O::Error>>(
        self: Pin<&mut Self>,
        overrides: Option<&RetryOptions>,
    ) -> Result<(), R::Error> {
        let layers = self.layers(overrides);
        let error = match layers.check(Self::abilities()) {
            Ok(start) => {
                self.start_first(start);
                return Ok(());
            }
            Err(invalid) => refuse::<_, O::Inspect>(&Site::new(&self.operation, layers), invalid),
        };
        let operation = self.project().operation;
        let error = R::report(error, &mut |question| operation.ask(question));
        operation.release();
        Err(error)
    }

    #[cold]
    #[inline(never)]
    fn recover<R: Report<O::Error>>(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        overrides: Option<&RetryOptions>,
        setback: Setback<O::Ok, O::Error>,
    ) -> Poll<Result<O::Ok, R::Error>> {
        let this = self.project();
        let operation = this.operation;
        let site = Site::new(
            operation,
            Layers::new(operation.annotation(), this.options.get(), overrides),
        );
        let ask: Ask<'_, _, _> = if const { O::ANSWERS } {
            &mut |question| operation.ask(question)
        } else {
            &mut no_answer
        };
        let ending =
            this.retries.recover::<_, _, O::Inspect, R, S>(cx, &site, ask, this.started, setback);
        if ending.is_ready() {
            operation.release();
        }
        ending
    }

    /// Starts the next attempt once the wait is over.
    #[cold]
    #[inline(never)]
    fn poll_wait(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        overrides: Option<&RetryOptions>,
    ) -> Poll<()> {
        let mut this = self.project();
        let layers = Layers::new(this.operation.annotation(), this.options.get(), overrides);
        let retries = this.retries.0.as_mut().expect("a wait follows a failure");
        let retries = retries.as_mut().project();
        if !retries.timer.is_elapsed() {
            ready!(retries.timer.poll(cx));
        }
        let started = if layers.may_be_timed() { *this.started } else { None };
        let next = retries.history.next_attempt(layers, started, Clock::Tokio);
        this.attempt.set(Some(this.operation.start(next)));
        Poll::Ready(())
    }
}

pin_project! {
    /// Everything that a first success does not need.
    #[derive(Default)]
    struct Retries<K> {
        #[pin]
        timer: Timer,
        history: History<K>,
    }
}

impl<K> Cold<Retries<K>> {
    /// Ends the call, or starts its wait and stays pending. A zero wait only yields to other tasks.
    #[inline(never)]
    fn recover<T, E, I: Inspect<E>, R: Report<E>, S: OptionsSlot>(
        &mut self,
        cx: &mut Context<'_>,
        site: &Site<'_>,
        ask: Ask<'_, T, E>,
        started: &mut Option<Instant>,
        setback: Setback<T, E>,
    ) -> Poll<Result<T, R::Error>>
    where
        K: Keep<E>,
    {
        // Said again here, this lets the compiler drop the code for layers that cannot exist.
        let mut site = *site;
        site.layers.options = site.layers.options.filter(|_| S::MAY_HOLD);
        site.layers.overrides = site.layers.overrides.filter(|_| R::OVERRIDES);
        let retries = self.0.get_or_insert_with(|| Box::into_pin(Box::default()));
        let mut retries = retries.as_mut().project();
        let (now, elapsed) = started.map_or((None, Duration::ZERO), |started| {
            let now = Clock::Tokio.now();
            (Some(now), now - started)
        });
        let wait = match retries.history.recover::<T, E, I>(&site, ask, elapsed, setback) {
            ControlFlow::Continue(wait) => wait,
            ControlFlow::Break(ending) => {
                return Poll::Ready(ending.map_err(|error| R::report(error, ask)));
            }
        };
        if !wait.is_zero() {
            let now = now.unwrap_or_else(|| Clock::Tokio.now());
            retries.timer.as_mut().set_deadline(after(now, wait));
            ready!(retries.timer.poll(cx));
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }
}
