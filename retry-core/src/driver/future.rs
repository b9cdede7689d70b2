//! The driver for async code.

#![expect(clippy::inline_always, reason = "or LLVM optimises each function's body once more")]

use std::ops::ControlFlow::{Break, Continue};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use super::error_form::ErrorForm;
use super::invocation::Invocation;
use super::operation::{Operation, Rejected};
use super::options_slot::OptionsSlot;
use super::pacer::Pacer;
use crate::scope::Deadline;
use crate::session::{Check, Slot};
use crate::time::Sleeper;

pin_project! {
    /// Runs the attempts of `Op`, which are futures of type `Fut`. See [`Pacer`] for the rest.
    ///
    /// `Fut` is a parameter because a field of type `Op::Started` would keep rustc from proving
    /// that a future which awaits this one is `Send`.
    pub struct Driver<Op, Fut, Opts, Keep, Sleep> {
        #[pin]
        pub(super) attempt: Option<Fut>,
        // `None` once the call has ended, which drops its arguments as an `async fn` does.
        pub(super) operation: Option<Op>,
        #[pin]
        pub(super) pacer: Pacer<Opts, Keep, Sleep>,
    }
}

impl<Op, Fut, Opts, Keep, Sleep> Driver<Op, Fut, Opts, Keep, Sleep>
where
    Op: Operation<Started = Fut>,
    Fut: Future<Output = Op::Finished>,
    Opts: OptionsSlot,
    Keep: Slot<Result<Rejected<Op>, Op::Error>>,
    Sleep: Sleeper,
{
    #[inline(always)]
    pub(crate) fn new(operation: Op, options: Opts) -> Self {
        Self { attempt: None, operation: Some(operation), pacer: Pacer::new(options) }
    }

    /// Starts an attempt if one is due, polls it, and hands its outcome to the pacer.
    ///
    /// Each annotated function has its own copy of this code, so it does no more than that. The
    /// `const` tests leave the timeout out of a function that cannot have one.
    #[inline(always)]
    pub(crate) fn drive<Form: ErrorForm<Op::Error>, Overrides: OptionsSlot + Copy>(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        overrides: Overrides,
        form: Form,
    ) -> Poll<Result<Op::Ok, Form::Error>> {
        let (this, invocation) = (self.project(), Invocation::new(Op::ANNOTATION, overrides, form));
        let (mut attempt, mut pacer) = (this.attempt, this.pacer);
        let Some(operation) = this.operation else { has_ended() };
        if attempt.is_none() {
            let next = match pacer.as_mut().poll_start(cx, invocation, operation.hooks()) {
                Poll::Ready(Continue(next)) => next,
                Poll::Ready(Break(ending)) => {
                    *this.operation = None;
                    return Poll::Ready(ending.map(Op::Hooks::give_back));
                }
                Poll::Pending => return Poll::Pending,
            };
            // A closure or a service may do some of the attempt's work before it gives a future.
            let _deadline;
            if const { may_have_timeout::<Op, Opts, Overrides>() } {
                _deadline = next.deadline.map(Deadline::enter);
            }
            attempt.set(Some(operation.start(next)));
        }
        let Some(mut running) = attempt.as_mut().as_pin_mut() else { has_ended() };
        let polled = {
            let _deadline;
            if const { may_have_timeout::<Op, Opts, Overrides>() } {
                _deadline = pacer.enter_deadline();
            }
            operation.poll_attempt(running.as_mut(), cx, pacer.as_mut(), invocation)
        };
        let failed = match polled {
            Poll::Ready(finished) => {
                let result = operation.finish(finished);
                attempt.set(None);
                match operation.hooks().check(result) {
                    Ok(value) => {
                        pacer.after_success(invocation);
                        *this.operation = None;
                        return Poll::Ready(Ok(value));
                    }
                    Err(failed) => failed,
                }
            }
            Poll::Pending => {
                if const { !may_have_timeout::<Op, Opts, Overrides>() }
                    || pacer.as_mut().poll_timer(cx).is_pending()
                {
                    return Poll::Pending;
                }
                operation.interrupt(|| running.poll(cx));
                attempt.set(None);
                let hint = operation.hint_after_cut();
                pacer.session.cut(operation.hooks(), hint)
            }
        };
        let ending = ready!(pacer.end_or_wait(cx, invocation, operation.hooks(), failed));
        *this.operation = None;
        Poll::Ready(ending.map(Op::Hooks::give_back))
    }

    pub(super) fn parts(self: Pin<&mut Self>) -> (&mut Op, Pin<&mut Option<Fut>>) {
        let this = self.project();
        let Some(operation) = this.operation else { has_ended() };
        (operation, this.attempt)
    }
}

const fn may_have_timeout<Op: Operation, Opts: OptionsSlot, Overrides: OptionsSlot>() -> bool {
    Op::ANNOTATION.may_have_timeout() || Opts::MAY_HOLD_OPTIONS || Overrides::MAY_HOLD_OPTIONS
}

#[cold]
fn has_ended() -> ! {
    panic!("polled after completion")
}
