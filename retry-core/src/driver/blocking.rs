//! The driver for blocking code.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

use super::error_form::ErrorForm;
use super::operation::Operation;
use super::options_slot::OptionsSlot;
use crate::scope::Deadline;
use crate::session::{Attempt, Caller, Ending, Failed, Session, Step};
use crate::time::{Instant, after};

/// Runs `operation` on this thread until the session says to stop.
#[inline]
pub(crate) fn block<Form, O, F>(
    mut operation: O,
    options: &impl OptionsSlot,
) -> Result<O::Ok, Form::Error>
where
    Form: ErrorForm<O::Error>,
    O: Operation<Started = F, Finished = F>,
{
    let sources = options.sources(O::ANNOTATION, None);
    let (mut session, mut failed) = (Session::default(), None);
    let mut first = session.start_at_once(sources);
    loop {
        let attempt = if let Some(first) = first.take() {
            first
        } else {
            let caller =
                Caller { sources, hooks: operation.hooks(), is_detailed: Form::IS_DETAILED };
            match next_attempt(&mut session, caller, failed) {
                Continue(attempt) => attempt,
                Break(ending) => return ending.map_err(Form::from),
            }
        };
        let finished = {
            let _deadline = attempt.deadline.map(Deadline::enter);
            operation.start(attempt)
        };
        match Failed::check(operation.finish(finished), operation.hooks()) {
            Ok(value) => {
                session.after_success(sources);
                return Ok(value);
            }
            Err(failure) => failed = Some(failure),
        }
    }
}

/// Tells the session of a failure, and sleeps until an attempt may start or the call ends.
#[cold]
pub(super) fn next_attempt<T, E>(
    session: &mut Session<Option<Result<T, E>>>,
    mut caller: Caller<'_, T, E>,
    failed: Option<Failed<T, E>>,
) -> ControlFlow<Ending<T, E>, Attempt> {
    if let Some(failed) = failed {
        let wait = session.after_failure(&mut caller, failed)?;
        sleep(wait, |waker| session.is_stopped(waker));
    }
    loop {
        match session.before_attempt(&mut caller) {
            Step::Attempt(attempt) => return Continue(attempt),
            Step::Wait(wait) => sleep(wait, |waker| session.is_stopped(waker)),
            Step::Stop(ending) => return Break(ending),
        }
    }
}

/// Sleeps for `wait`, or until the scope stops. A zero wait only yields to other threads.
fn sleep(wait: Duration, mut is_stopped: impl FnMut(&Waker) -> bool) {
    struct Unpark(Thread);

    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }

    if wait.is_zero() {
        return thread::yield_now();
    }
    let (end, waker) = (after(Instant::now(), wait), Arc::new(Unpark(thread::current())).into());
    while let Some(left) = end.checked_duration_since(Instant::now())
        && !is_stopped(&waker)
    {
        thread::park_timeout(left);
    }
}
