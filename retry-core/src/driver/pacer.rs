//! Joins an async call's session to its timer.

#![expect(clippy::inline_always, reason = "a first success must fold into the function's own code")]

use std::ops::ControlFlow::{self, Break, Continue};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use super::error_form::ErrorForm;
use super::invocation::Invocation;
use super::options_slot::OptionsSlot;
use crate::policy::Sources;
use crate::rare::{MayAllocate, Rare};
use crate::scope::Deadline;
use crate::session::{
    Attempt, Caller, Ending, Failed, Hooks, Session, Slot, Step, after_first_success,
};
use crate::time::{BoxedSleep, Clock, SHORTEST_WAIT, Timer, after};

/// The part of a call that does not depend on its body, so that functions share its code.
///
/// `Opts` holds the run-time options, and `Keep` the last result through a wait.
pub struct Pacer<Opts, Keep> {
    pub(super) state: Rare<State<Keep>>,
    pub(super) options: Opts,
}

/// The session and the timer are one `Rare`, so that dropping a call takes one test. That keeps the
/// drop small enough to inline, which saves ten instructions a call and 160 bytes a function.
pub(super) struct State<Keep> {
    pub(super) session: Session<Keep>,
    pub(super) timer: Timer<BoxedSleep>,
}

impl<Keep> Default for State<Keep> {
    #[inline]
    fn default() -> Self {
        Self { session: Session::default(), timer: Timer::default() }
    }
}

impl<Keep> MayAllocate for State<Keep> {
    #[inline]
    fn has_allocated(&self) -> bool {
        self.session.has_retry_state() || self.timer.has_allocated()
    }
}

/// The next attempt, or else the answer to the call's poll.
type Next<V, Error> = ControlFlow<Poll<Result<V, Error>>, Attempt>;

impl<Opts: OptionsSlot, Keep: Default> Pacer<Opts, Keep> {
    #[inline]
    pub(super) fn new(options: Opts) -> Self {
        Self { options, state: Rare::default() }
    }

    /// Gives the next attempt once it is due, and sets the timer to its timeout.
    #[inline(always)]
    pub(super) fn poll_start<V, E, Form: ErrorForm<E>>(
        &mut self,
        cx: &mut Context<'_>,
        invocation: Invocation<impl OptionsSlot + Copy, Form>,
        hooks: &mut dyn Hooks<E>,
    ) -> Next<V, Form::Error>
    where
        Keep: Slot<Result<V, E>>,
    {
        let Some(first) = self.state.session.start_at_once(invocation.sources(&self.options))
        else {
            // Returned directly, the result would make the fast path build its attempt in memory.
            return Continue(self.poll_turn(cx, invocation, hooks, Session::before_attempt)?);
        };
        // Before a first attempt, the timer is still unset.
        if first.deadline.is_some() {
            self.state.timer.deadline = first.deadline;
        }
        Continue(first)
    }

    /// `poll_start` for a bare call, which has no options, no budget and no time limit.
    #[inline]
    pub(super) fn poll_bare_start<V, E, Form: ErrorForm<E>>(
        &mut self,
        cx: &mut Context<'_>,
        invocation: Invocation<impl OptionsSlot + Copy, Form>,
        hooks: &mut dyn Hooks<E>,
    ) -> Next<V, Form::Error>
    where
        Keep: Slot<Result<V, E>>,
    {
        if self.state.session.has_retry_state() {
            return self.poll_turn(cx, invocation, hooks, Session::next_turn);
        }
        Continue(Attempt::FIRST)
    }

    /// The slow path of `poll_start`: finishes any wait, and then asks the session.
    #[inline(never)]
    pub(super) fn poll_turn<V, E, Form: ErrorForm<E>>(
        &mut self,
        cx: &mut Context<'_>,
        invocation: Invocation<impl OptionsSlot + Copy, Form>,
        hooks: &mut dyn Hooks<E>,
        ask: impl FnOnce(&mut Session<Keep>, &mut Caller<'_, E>) -> Step<Ending<V, E>>,
    ) -> Next<V, Form::Error> {
        // Between attempts, the timer holds the end of the wait.
        if self.state.timer.deadline.is_some() && self.poll_wait(cx).is_pending() {
            return Break(Poll::Pending);
        }
        let sources = invocation.sources(&self.options);
        let mut caller = Caller { sources, hooks, is_detailed: Form::IS_DETAILED };
        match ask(&mut self.state.session, &mut caller) {
            Step::Attempt(attempt) => {
                self.state.timer.deadline = attempt.deadline;
                Continue(attempt)
            }
            Step::Wait(wait) => Break(self.start_wait(cx, wait)),
            Step::Stop(ending) => {
                self.state.session.end();
                Break(Poll::Ready(Form::end(ending)))
            }
        }
    }

    /// Makes the running attempt's timeout a deadline for the calls inside it.
    #[inline]
    pub(super) fn enter_deadline(&self) -> Option<Deadline> {
        self.state.timer.deadline.map(Deadline::enter)
    }

    /// The session, and the sources to ask it with.
    #[inline]
    pub(super) fn session<'a, Form>(
        &'a mut self,
        invocation: &'a Invocation<impl OptionsSlot, Form>,
    ) -> (&'a mut Session<Keep>, Sources<'a>) {
        (&mut self.state.session, invocation.sources(&self.options))
    }

    /// Ends the call with a success.
    #[inline(always)]
    pub(super) fn after_success<Form: Copy>(
        &mut self,
        invocation: Invocation<impl OptionsSlot + Copy, Form>,
    ) {
        if self.state.session.has_retry_state() {
            self.after_recovery(invocation);
        } else {
            after_first_success(invocation.sources(&self.options));
        }
    }

    /// `after_success` for a bare call.
    #[inline]
    pub(super) fn after_bare_success<Form: Copy>(
        &mut self,
        invocation: Invocation<impl OptionsSlot + Copy, Form>,
    ) {
        if self.state.session.has_retry_state() {
            self.after_recovery(invocation);
        }
    }

    #[cold]
    #[inline(never)]
    fn after_recovery<Form: Copy>(
        &mut self,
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
        &mut self,
        cx: &mut Context<'_>,
        invocation: Invocation<impl OptionsSlot + Copy, Form>,
        hooks: &mut dyn Hooks<E>,
        failed: Failed<V, E>,
    ) -> Poll<Result<V, Form::Error>>
    where
        Keep: Slot<Result<V, E>>,
    {
        let (session, sources) = self.session(&invocation);
        let mut caller = Caller { sources, hooks, is_detailed: Form::IS_DETAILED };
        match session.after_failure(&mut caller, failed) {
            Continue(wait) => self.start_wait(cx, wait),
            Break(ending) => {
                session.end();
                Poll::Ready(Form::end(ending))
            }
        }
    }

    /// Has the task woken after `wait`. A zero wait needs no timer, and only yields to other tasks.
    fn start_wait<T>(&mut self, cx: &mut Context<'_>, wait: Duration) -> Poll<T> {
        let wait = wait.max(SHORTEST_WAIT);
        let end = (!wait.is_zero()).then(|| after(Clock::Runtime.now(), wait));
        self.state.timer.deadline = end;
        if wait.is_zero() || self.poll_wait(cx).is_ready() {
            cx.waker().wake_by_ref();
        }
        Poll::Pending
    }

    /// Ready once the wait is over, or the scope has stopped.
    fn poll_wait(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let is_over = Pin::new(&mut self.state.timer).poll(cx).is_ready()
            || self.state.session.is_stopped(cx.waker());
        if is_over { Poll::Ready(()) } else { Poll::Pending }
    }
}
