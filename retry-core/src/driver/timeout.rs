//! Runs an attempt that has a timeout. Its deadline is in force for the calls inside it.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::invocation::Invocation;
use super::operation::{Operation, Rejected};
use super::options_slot::OptionsSlot;
use super::pacer::Pacer;
use crate::scope::Deadline;
use crate::session::{Attempt, Failed};
use crate::time::SleepSlot;

/// The failure of an attempt that was cut.
type Cut<Op> = Failed<Rejected<Op>, <Op as Operation>::Error>;

/// Starts an attempt under its deadline. A blocking one does all its work here, and a closure or a
/// service may do some before it gives a future.
#[inline]
pub(super) fn start<Op: Operation>(operation: &mut Op, attempt: Attempt) -> Op::Started {
    let _deadline = attempt.deadline.map(Deadline::enter);
    operation.start(attempt)
}

/// Polls the running `attempt`, and drops it once its time is up.
#[inline]
pub(super) fn poll<Op: Operation<Started: Future<Output = Op::Finished>>>(
    operation: &mut Op,
    mut attempt: Pin<&mut Option<Op::Started>>,
    mut sleep: Pin<&mut impl SleepSlot>,
    cx: &mut Context<'_>,
    pacer: &mut Pacer<impl OptionsSlot, impl Default>,
    invocation: Invocation<impl OptionsSlot + Copy, impl Copy>,
) -> Poll<Result<Op::Finished, Cut<Op>>> {
    let mut running = attempt.as_mut().as_pin_mut().expect("an attempt has been started");
    let deadline = pacer.enter_deadline();
    if let Poll::Ready(finished) = operation.poll_attempt(running.as_mut(), cx, pacer, invocation) {
        // A wait runs on the pacer's timer, and this one would wake the task in the middle of it.
        sleep.set(Default::default());
        return Poll::Ready(Ok(finished));
    }
    drop(deadline);
    ready!(pacer.state.timer.poll_with(sleep, cx));
    operation.interrupt(|| running.poll(cx));
    attempt.set(None);
    let hint = operation.hint_after_cut();
    Poll::Ready(Err(pacer.state.session.cut(operation.hooks(), hint)))
}
