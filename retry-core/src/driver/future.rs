//! The driver for async code.

#![expect(clippy::inline_always, reason = "or LLVM optimises each function's body once more")]

use std::ops::ControlFlow::{Break, Continue};
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use super::error_form::ErrorForm;
use super::invocation::Invocation;
use super::operation::Operation;
use super::options_slot::OptionsSlot;
use super::pacer::Pacer;
use crate::scope::Deadline;
use crate::session::{Failed, Slot};
use crate::time::Sleeper;

pin_project! {
    /// Runs the attempts of `O`, which are futures of type `F`. The other parameters are the pacer's.
    ///
    /// `F` is a parameter because a field of type `O::Started` would keep rustc from proving
    /// that a future which awaits this one is `Send`.
    pub struct Driver<O, F, S, K, W> {
        #[pin]
        pub(super) attempt: Option<F>,
        // `None` once the call has ended, which drops its arguments as an `async fn` does.
        pub(super) operation: Option<O>,
        #[pin]
        pub(super) pacer: Pacer<S, K, W>,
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
    #[inline(always)]
    pub(crate) fn new(operation: O, options: S) -> Self {
        Self { attempt: None, operation: Some(operation), pacer: Pacer::new(options) }
    }

    /// Starts an attempt if one is due, polls it, and hands its outcome to the pacer.
    ///
    /// Each annotated function has its own copy of this code, so it does no more than that. The
    /// `const` tests leave the timeout out of a function that cannot have one.
    #[inline(always)]
    pub(crate) fn drive<Form: ErrorForm<O::Error>, V: OptionsSlot + Copy>(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        overrides: V,
        form: Form,
    ) -> Poll<Result<O::Ok, Form::Error>> {
        let (this, call) = (self.project(), Invocation::new(O::ANNOTATION, overrides, form));
        let (mut attempt, mut pacer) = (this.attempt, this.pacer);
        let Some(operation) = this.operation else { has_ended() };
        if attempt.is_none() {
            let next = match pacer.as_mut().poll_start(cx, call, operation.hooks()) {
                Poll::Ready(Continue(next)) => next,
                Poll::Ready(Break(ending)) => {
                    *this.operation = None;
                    return Poll::Ready(ending);
                }
                Poll::Pending => return Poll::Pending,
            };
            // A closure or a service may do some of the attempt's work before it gives a future.
            let _deadline;
            if const { may_have_timeout::<O, S, V>() } {
                _deadline = next.deadline.map(Deadline::enter);
            }
            attempt.set(Some(operation.start(next)));
        }
        let Some(mut running) = attempt.as_mut().as_pin_mut() else { has_ended() };
        let polled = {
            let _deadline;
            if const { may_have_timeout::<O, S, V>() } {
                _deadline = pacer.enter_deadline();
            }
            operation.poll_attempt(running.as_mut(), cx, pacer.as_mut(), call)
        };
        let failed = match polled {
            Poll::Ready(finished) => {
                let result = operation.finish(finished);
                attempt.set(None);
                match Failed::check(result, operation.hooks()) {
                    Ok(value) => {
                        pacer.after_success(call);
                        *this.operation = None;
                        return Poll::Ready(Ok(value));
                    }
                    Err(failed) => failed,
                }
            }
            Poll::Pending => {
                if const { !may_have_timeout::<O, S, V>() }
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
        let ending = pacer.end_or_wait(cx, call, operation.hooks(), failed);
        if ending.is_ready() {
            *this.operation = None;
        }
        ending
    }

    pub(super) fn parts(self: Pin<&mut Self>) -> (&mut O, Pin<&mut Option<F>>) {
        let this = self.project();
        let Some(operation) = this.operation else { has_ended() };
        (operation, this.attempt)
    }
}

const fn may_have_timeout<O: Operation, S: OptionsSlot, V: OptionsSlot>() -> bool {
    O::ANNOTATION.may_have_timeout() || S::MAY_HOLD_OPTIONS || V::MAY_HOLD_OPTIONS
}

#[cold]
fn has_ended() -> ! {
    panic!("polled after completion")
}
