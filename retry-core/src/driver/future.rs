//! The driver for async code.

use std::ops::ControlFlow::{self, Break, Continue};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use pin_project_lite::pin_project;

use super::operation::{ErrorForm, Operation, OptionsSlot};
use crate::options::RetryOptions;
use crate::policy::Sources;
use crate::scope::Deadline;
use crate::session::{Attempt, Caller, Failed, Hooks, Session, Slot, Step};
use crate::time::{Clock, SHORTEST_WAIT, Sleeper, Timer, after};

pin_project! {
    /// Runs the attempts of `O`, which are futures of type `F`. `S` holds its run-time options,
    /// `K` keeps its last result through a wait, and `W` is where its timer lives.
    ///
    /// `F` is a parameter because a field of type `O::Started` would keep rustc from proving
    /// that a future which awaits this one is `Send`.
    pub struct Driver<O, F, S, K, W> {
        #[pin]
        pub(super) attempt: Option<F>,
        // `None` once the call has ended, which drops its arguments as an `async fn` does.
        pub(super) operation: Option<O>,
        pub(super) options: S,
        #[pin]
        pacer: Pacer<K, W>,
    }
}

pin_project! {
    /// The session and the timer. Their code is shared by all functions with the same result type.
    pub(super) struct Pacer<K, W> {
        pub(super) session: Session<K>,
        #[pin]
        pub(super) timer: Timer<W>,
    }
}

impl<O, F, S, K, W> Driver<O, F, S, K, W>
where
    O: Operation<Started = F>,
    F: Future<Output = O::Finished>,
    S: OptionsSlot,
    K: Slot<Result<O::Ok, O::Error>>,
    W: Sleeper,
{
    #[inline]
    pub(crate) fn new(operation: O, options: S) -> Self {
        let pacer = Pacer { session: Session::default(), timer: Timer::default() };
        Self { attempt: None, operation: Some(operation), options, pacer }
    }

    /// Starts an attempt if one is due, polls it, and tells the session of its outcome.
    #[inline]
    pub(crate) fn drive<Form: ErrorForm<O::Error>>(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        overrides: Option<&RetryOptions>,
    ) -> Poll<Result<O::Ok, Form::Error>> {
        let mut this = self.project();
        let operation = this.operation.as_mut().expect("polled after completion");
        let sources = this.options.sources(O::ANNOTATION, overrides);
        let ending = 'call: {
            if this.attempt.is_none() {
                let attempt = match this.pacer.as_mut().project().session.start_at_once(sources) {
                    Some(first) => first,
                    None => match ready!(this.pacer.as_mut().poll_turn::<_, _, Form>(
                        cx,
                        sources,
                        operation.hooks()
                    )) {
                        Continue(attempt) => attempt,
                        Break(ending) => break 'call ending,
                    },
                };
                this.pacer.as_mut().project().timer.set(attempt.deadline);
                // A closure or a service may do some of the attempt's work before it gives a future.
                let deadline = attempt.deadline.filter(|_| sources.may_have_timeout());
                let _deadline = deadline.map(Deadline::enter);
                this.attempt.set(Some(operation.start(attempt)));
            }
            let Some(mut running) = this.attempt.as_mut().as_pin_mut() else { unreachable!() };
            // The attempt's timeout is a deadline for the calls inside it.
            let deadline = this.pacer.timer.deadline().filter(|_| sources.may_have_timeout());
            let polled = {
                let _deadline = deadline.map(Deadline::enter);
                let session = this.pacer.as_mut().project().session;
                operation
                    .poll_attempt(running.as_mut(), cx, sources, || session.allows_copy(sources))
            };
            let result = match polled {
                Poll::Ready(finished) => Some(operation.finish(finished)),
                Poll::Pending if deadline.is_none() => return Poll::Pending,
                Poll::Pending => {
                    ready!(this.pacer.as_mut().project().timer.poll(cx));
                    operation.interrupt(|| running.poll(cx));
                    None
                }
            };
            this.attempt.set(None);
            let failed = match result.map(|result| Failed::check(result, operation.hooks())) {
                Some(Ok(value)) => {
                    this.pacer.session.after_success(sources);
                    break 'call Ok(value);
                }
                Some(Err(failed)) => Some(failed),
                None => (operation.hint_after_cut())
                    .map(|hint| this.pacer.session.cut(operation.hooks(), Some(hint))),
            };
            ready!(this.pacer.end_or_wait::<_, _, Form>(cx, sources, operation.hooks(), failed))
        };
        *this.operation = None;
        Poll::Ready(ending)
    }

    pub(super) fn parts(self: Pin<&mut Self>) -> (&mut O, Pin<&mut Option<F>>) {
        let this = self.project();
        (this.operation.as_mut().expect("polled after completion"), this.attempt)
    }
}

impl<K: Default, W: Sleeper> Pacer<K, W> {
    /// Sits out the wait, if there is one. Then gives the next attempt, or the end of the call.
    #[inline(never)]
    pub(super) fn poll_turn<T, E, Form: ErrorForm<E>>(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        sources: Sources<'_>,
        hooks: &mut dyn Hooks<T, E>,
    ) -> Poll<ControlFlow<Result<T, Form::Error>, Attempt>>
    where
        K: Slot<Result<T, E>>,
    {
        if self.timer.deadline().is_some() {
            ready!(self.as_mut().poll_wait(cx));
        }
        let mut caller = Caller { sources, hooks, is_detailed: Form::IS_DETAILED };
        match self.as_mut().project().session.before_attempt(&mut caller) {
            Step::Attempt(attempt) => Poll::Ready(Continue(attempt)),
            Step::Wait(wait) => self.start_wait(cx, wait),
            Step::Stop(ending) => Poll::Ready(Break(ending.map_err(Form::from))),
        }
    }

    /// Ends the call, or starts its wait. `None` is an attempt that was cut.
    #[cold]
    #[inline(never)]
    pub(super) fn end_or_wait<T, E, Form: ErrorForm<E>>(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        sources: Sources<'_>,
        hooks: &mut dyn Hooks<T, E>,
        failed: Option<Failed<T, E>>,
    ) -> Poll<Result<T, Form::Error>>
    where
        K: Slot<Result<T, E>>,
    {
        let mut caller = Caller { sources, hooks, is_detailed: Form::IS_DETAILED };
        let session = self.as_mut().project().session;
        let failed = failed.unwrap_or_else(|| session.cut(caller.hooks, None));
        match session.after_failure(&mut caller, failed) {
            Continue(wait) => self.start_wait(cx, wait),
            Break(ending) => Poll::Ready(ending.map_err(Form::from)),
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
