//! The driver for async code.

use std::ops::ControlFlow::{self, Break, Continue};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use pin_project_lite::pin_project;

use super::operation::{ErrorForm, Operation, OptionsSlot};
use crate::options::RetryOptions;
use crate::policy::Sources;
use crate::session::{Attempt, Caller, Failed, Hooks, Session, Slot, Step};
use crate::time::{Clock, Sleeper, Timer, after};

pin_project! {
    /// Runs the attempts of `O`, which are futures of type `F`. `S` holds its run-time options.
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
    struct Pacer<K, W> {
        session: Session<K>,
        #[pin]
        timer: Timer<W>,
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
        let sources = Sources { annotation: O::ANNOTATION, options: this.options.get(), overrides };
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
                this.attempt.set(Some(operation.start(attempt)));
            }
            let Some(mut running) = this.attempt.as_mut().as_pin_mut() else { unreachable!() };
            let result = match running.as_mut().poll(cx) {
                Poll::Ready(finished) => Some(operation.finish(finished)),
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
                None => None,
            };
            ready!(this.pacer.fail::<_, _, Form>(cx, sources, operation.hooks(), failed))
        };
        *this.operation = None;
        Poll::Ready(ending)
    }

    pub(super) fn parts(self: Pin<&mut Self>) -> (&mut O, Pin<&mut Option<F>>) {
        let this = self.project();
        (this.operation.as_mut().expect("polled after completion"), this.attempt)
    }
}

impl<K, W: Sleeper> Pacer<K, W> {
    /// Sits out the wait, if there is one. Then gives the next attempt, or the end of the call.
    #[inline(never)]
    fn poll_turn<T, E, Form: ErrorForm<E>>(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        sources: Sources<'_>,
        hooks: &mut dyn Hooks<T, E>,
    ) -> Poll<ControlFlow<Result<T, Form::Error>, Attempt>>
    where
        K: Slot<Result<T, E>>,
    {
        let mut this = self.project();
        if this.timer.deadline().is_some() {
            ready!(this.timer.as_mut().poll(cx));
        }
        match this.session.before_attempt(&mut Caller {
            sources,
            hooks,
            is_detailed: Form::IS_DETAILED,
        }) {
            Step::Attempt(attempt) => Poll::Ready(Continue(attempt)),
            Step::Wait(wait) => start_wait(this.timer, cx, wait),
            Step::Stop(ending) => Poll::Ready(Break(ending.map_err(Form::from))),
        }
    }

    /// Ends the call, or starts its wait. `None` is an attempt that was cut.
    #[cold]
    #[inline(never)]
    fn fail<T, E, Form: ErrorForm<E>>(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        sources: Sources<'_>,
        hooks: &mut dyn Hooks<T, E>,
        failed: Option<Failed<T, E>>,
    ) -> Poll<Result<T, Form::Error>>
    where
        K: Slot<Result<T, E>>,
    {
        let this = self.project();
        let failed = failed.unwrap_or_else(|| this.session.cut(hooks));
        let mut caller = Caller { sources, hooks, is_detailed: Form::IS_DETAILED };
        match this.session.after_failure(&mut caller, failed) {
            Continue(wait) => start_wait(this.timer, cx, wait),
            Break(ending) => Poll::Ready(ending.map_err(Form::from)),
        }
    }
}

/// Has the task woken after `wait`. A zero wait needs no timer, and only yields to other tasks.
fn start_wait<T>(
    mut timer: Pin<&mut Timer<impl Sleeper>>,
    cx: &mut Context<'_>,
    wait: Duration,
) -> Poll<T> {
    timer.as_mut().set((!wait.is_zero()).then(|| after(Clock::Tokio.now(), wait)));
    if wait.is_zero() || timer.poll(cx).is_ready() {
        cx.waker().wake_by_ref();
    }
    Poll::Pending
}
