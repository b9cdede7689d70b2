//! Joins an async call's session to its timer.

#![expect(clippy::inline_always, reason = "a first success must fold into the function's own code")]

use std::ops::ControlFlow::{self, Break, Continue};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use pin_project_lite::pin_project;

use super::error_form::ErrorForm;
use super::invocation::Invocation;
use super::options_slot::OptionsSlot;
use crate::policy::Sources;
use crate::scope::Deadline;
use crate::session::{Attempt, Caller, Failed, Hooks, Session, Slot, Step};
use crate::time::{Clock, SHORTEST_WAIT, Sleeper, Timer, after};

pin_project! {
    /// The part of a call that does not depend on its body, so that functions share its code.
    ///
    /// `Opts` holds the run-time options, `Keep` the last result through a wait, and `Sleep` the
    /// runtime's timer.
    pub struct Pacer<Opts, Keep, Sleep> {
        pub(super) session: Session<Keep>,
        #[pin]
        pub(super) timer: Timer<Sleep>,
        pub(super) options: Opts,
    }
}

/// The next attempt, or else what the call returns.
type Next<V, Error> = ControlFlow<Result<V, Error>, Attempt>;

impl<Opts: OptionsSlot, Keep: Default, Sleep: Sleeper> Pacer<Opts, Keep, Sleep> {
    #[inline]
    pub(super) fn new(options: Opts) -> Self {
        Self { options, session: Session::default(), timer: Timer::default() }
    }

    /// Gives the next attempt once it is due, and sets the timer to its timeout.
    #[inline(always)]
    pub(super) fn poll_start<V, E, Form: ErrorForm<E>>(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        invocation: Invocation<impl OptionsSlot + Copy, Form>,
        hooks: &mut dyn Hooks<E>,
    ) -> Poll<Next<V, Form::Error>>
    where
        Keep: Slot<Result<V, E>>,
    {
        let this = self.as_mut().project();
        let sources = invocation.sources(this.options);
        let Some(first) = this.session.start_at_once(sources) else {
            return self.poll_turn(cx, invocation, hooks);
        };
        // Before a first attempt, the timer is still unset.
        if first.deadline.is_some() {
            this.timer.set(first.deadline);
        }
        Poll::Ready(Continue(first))
    }

    /// The slow path of `poll_start`: finishes any wait, and then asks the session.
    #[inline(never)]
    pub(super) fn poll_turn<V, E, Form: ErrorForm<E>>(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        invocation: Invocation<impl OptionsSlot + Copy, Form>,
        hooks: &mut dyn Hooks<E>,
    ) -> Poll<Next<V, Form::Error>>
    where
        Keep: Slot<Result<V, E>>,
    {
        // Between attempts, the timer holds the end of the wait.
        if self.timer.deadline().is_some() {
            ready!(self.as_mut().poll_wait(cx));
        }
        let this = self.as_mut().project();
        let sources = invocation.sources(this.options);
        let mut caller = Caller { sources, hooks, is_detailed: Form::IS_DETAILED };
        match this.session.before_attempt(&mut caller) {
            Step::Attempt(attempt) => {
                this.timer.set(attempt.deadline);
                Poll::Ready(Continue(attempt))
            }
            Step::Wait(wait) => self.start_wait(cx, wait),
            Step::Stop(ending) => {
                this.session.end();
                Poll::Ready(Break(ending.map_err(Form::from)))
            }
        }
    }

    /// Makes the running attempt's timeout a deadline for the calls inside it.
    #[inline]
    pub(super) fn enter_deadline(&self) -> Option<Deadline> {
        self.timer.deadline().map(Deadline::enter)
    }

    /// Ready once the running attempt's time is up.
    #[inline]
    pub(super) fn poll_timer(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        self.project().timer.poll(cx)
    }

    /// The session, and the sources to ask it with.
    #[inline]
    pub(super) fn session<'a, Form>(
        self: Pin<&'a mut Self>,
        invocation: &'a Invocation<impl OptionsSlot, Form>,
    ) -> (&'a mut Session<Keep>, Sources<'a>) {
        let this = self.project();
        (this.session, invocation.sources(this.options))
    }

    /// Ends the call with a success.
    #[inline(always)]
    pub(super) fn after_success<Form: Copy>(
        self: Pin<&mut Self>,
        invocation: Invocation<impl OptionsSlot + Copy, Form>,
    ) {
        if self.session.has_retry_state() {
            self.after_recovery(invocation);
        } else {
            self.session.after_success(invocation.sources(&self.options));
        }
    }

    #[cold]
    #[inline(never)]
    fn after_recovery<Form: Copy>(
        self: Pin<&mut Self>,
        invocation: Invocation<impl OptionsSlot + Copy, Form>,
    ) {
        let (session, sources) = self.session(&invocation);
        session.after_success(sources);
        session.end();
    }

    /// Ends the call, or starts its wait.
    #[cold]
    #[inline(never)]
    pub(super) fn end_or_wait<V, E, Form: ErrorForm<E>>(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        invocation: Invocation<impl OptionsSlot + Copy, Form>,
        hooks: &mut dyn Hooks<E>,
        failed: Failed<V, E>,
    ) -> Poll<Result<V, Form::Error>>
    where
        Keep: Slot<Result<V, E>>,
    {
        let (session, sources) = self.as_mut().session(&invocation);
        let mut caller = Caller { sources, hooks, is_detailed: Form::IS_DETAILED };
        match session.after_failure(&mut caller, failed) {
            Continue(wait) => self.start_wait(cx, wait),
            Break(ending) => {
                session.end();
                Poll::Ready(ending.map_err(Form::from))
            }
        }
    }

    /// Has the task woken after `wait`. A zero wait needs no timer, and only yields to other tasks.
    fn start_wait<T>(mut self: Pin<&mut Self>, cx: &mut Context<'_>, wait: Duration) -> Poll<T> {
        let wait = wait.max(SHORTEST_WAIT);
        let end = (!wait.is_zero()).then(|| after(Clock::Runtime.now(), wait));
        self.as_mut().project().timer.set(end);
        if wait.is_zero() || self.poll_wait(cx).is_ready() {
            cx.waker().wake_by_ref();
        }
        Poll::Pending
    }

    /// Ready once the wait is over, or the scope has stopped.
    fn poll_wait(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let this = self.project();
        let is_over = this.timer.poll(cx).is_ready() || this.session.is_stopped(cx.waker());
        if is_over { Poll::Ready(()) } else { Poll::Pending }
    }
}
