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
use super::timeout;
use crate::session::{Check, Slot};
use crate::time::SleepSlot;

pin_project! {
    /// Runs the attempts of `Op`, which are futures of type `Fut`. `Sleep` is a [`SleepSlot`]. See
    /// [`Pacer`] for the rest.
    ///
    /// `Fut` is a parameter because a field of type `Op::Started` would keep rustc from proving
    /// that a future which awaits this one is `Send`.
    pub struct Driver<Op, Fut, Opts, Keep, Sleep> {
        #[pin]
        pub(super) attempt: Option<Fut>,
        // `None` once the call has ended, which drops its arguments as an `async fn` does.
        pub(super) operation: Option<Op>,
        pub(super) pacer: Pacer<Opts, Keep>,
        #[pin]
        sleep: Sleep,
    }
}

impl<Op, Fut, Opts, Keep, Sleep> Driver<Op, Fut, Opts, Keep, Sleep>
where
    Op: Operation<Started = Fut>,
    Fut: Future<Output = Op::Finished>,
    Opts: OptionsSlot,
    Keep: Slot<Result<Rejected<Op>, Op::Error>>,
    Sleep: SleepSlot,
{
    #[inline(always)]
    pub(crate) fn new(operation: Op, options: Opts) -> Self {
        let (sleep, pacer) = (Sleep::default(), Pacer::new(options));
        Self { attempt: None, operation: Some(operation), pacer, sleep }
    }

    /// Starts an attempt if one is due, polls it, and hands its outcome to the pacer.
    ///
    /// Each annotated function has its own copy of this code, so it does no more than that. The
    /// `const` tests leave out what a function cannot need.
    #[inline(always)]
    pub(crate) fn drive<Form: ErrorForm<Op::Error>, Overrides: OptionsSlot + Copy>(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        overrides: Overrides,
        form: Form,
    ) -> Poll<Result<Op::Ok, Form::Error>> {
        let (this, invocation) = (self.project(), Invocation::new(Op::ANNOTATION, overrides, form));
        let (mut attempt, pacer) = (this.attempt, this.pacer);
        let Some(operation) = this.operation else { has_ended() };

        // Anything but a success breaks out, with a wait or with the end of the call.
        let wait_or_end = 'step: {
            if attempt.is_none() {
                let hooks = operation.hooks();
                let next = if const { is_bare::<Op, Opts, Overrides>() } {
                    pacer.poll_bare_start(cx, invocation, hooks)
                } else {
                    pacer.poll_start(cx, invocation, hooks)
                };
                let next = match next {
                    Continue(next) => next,
                    Break(wait_or_end) => break 'step wait_or_end,
                };
                let started = if const { may_have_timeout::<Op, Opts, Overrides>() }
                    && next.deadline.is_some()
                {
                    timeout::start(operation, next)
                } else {
                    operation.start(next)
                };
                attempt.set(Some(started));
            }

            // With a timeout in the annotation, only the first branch is compiled.
            let finished = if const { may_have_timeout::<Op, Opts, Overrides>() }
                && (Op::ANNOTATION.keys.fields.has_timeout()
                    || pacer.state.timer.deadline.is_some())
            {
                let running = attempt.as_mut();
                match ready!(timeout::poll(operation, running, this.sleep, cx, pacer, invocation)) {
                    Ok(finished) => finished,
                    Err(cut) => {
                        break 'step pacer.end_or_wait(cx, invocation, operation.hooks(), cut);
                    }
                }
            } else {
                let Some(running) = attempt.as_mut().as_pin_mut() else { has_ended() };
                ready!(operation.poll_attempt(running, cx, pacer, invocation))
            };
            attempt.set(None);

            let (result, hooks) = (operation.finish(finished), operation.hooks());
            let value = match hooks.check(result) {
                Ok(value) => value,
                Err(failed) => break 'step pacer.end_or_wait(cx, invocation, hooks, failed),
            };
            if const { is_bare::<Op, Opts, Overrides>() } {
                pacer.after_bare_success(invocation);
            } else {
                pacer.after_success(invocation);
            }
            *this.operation = None;
            return Poll::Ready(Ok(value));
        };
        let ending = ready!(wait_or_end);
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

/// A bare call has no options, no budget and no time limit.
const fn is_bare<Op: Operation, Opts: OptionsSlot, Overrides: OptionsSlot>() -> bool {
    Op::ANNOTATION.is_bare() && !Opts::MAY_HOLD_OPTIONS && !Overrides::MAY_HOLD_OPTIONS
}

#[cold]
fn has_ended() -> ! {
    panic!("polled after completion")
}
