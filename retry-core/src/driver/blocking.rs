//! The driver for blocking code.

use std::ops::ControlFlow::{self, Break, Continue};
use std::thread;
use std::time::Duration;

use super::operation::{ErrorForm, Operation};
use crate::options::RetryOptions;
use crate::policy::Sources;
use crate::session::{Attempt, Caller, Ending, Failed, Session, Step};

/// Runs `operation` on this thread until the session says to stop.
#[inline]
pub(crate) fn block<Form, O, F>(
    mut operation: O,
    options: Option<&RetryOptions>,
) -> Result<O::Ok, Form::Error>
where
    Form: ErrorForm<O::Error>,
    O: Operation<Started = F, Finished = F>,
{
    let sources = Sources { annotation: O::ANNOTATION, options, overrides: None };
    let (mut session, mut failed) = (Session::default(), None);
    loop {
        let attempt = match failed.is_none().then(|| session.start_at_once(sources)).flatten() {
            Some(first) => first,
            None => {
                let caller =
                    Caller { sources, hooks: operation.hooks(), is_detailed: Form::IS_DETAILED };
                match next_attempt(&mut session, caller, failed) {
                    Continue(attempt) => attempt,
                    Break(ending) => return ending.map_err(Form::from),
                }
            }
        };
        let finished = operation.start(attempt);
        match Failed::check(operation.finish(finished), operation.hooks()) {
            Ok(value) => {
                session.after_success(sources);
                return Ok(value);
            }
            Err(failure) => failed = Some(failure),
        }
    }
}

/// Sleeps until an attempt may start, or the call ends.
#[cold]
fn next_attempt<T, E>(
    session: &mut Session<Option<Result<T, E>>>,
    mut caller: Caller<'_, T, E>,
    failed: Option<Failed<T, E>>,
) -> ControlFlow<Ending<T, E>, Attempt> {
    if let Some(failed) = failed {
        sleep(session.after_failure(&mut caller, failed)?);
    }
    loop {
        match session.before_attempt(&mut caller) {
            Step::Attempt(attempt) => return Continue(attempt),
            Step::Wait(wait) => sleep(wait),
            Step::Stop(ending) => return Break(ending),
        }
    }
}

/// A zero wait only yields to other threads.
fn sleep(wait: Duration) {
    if wait.is_zero() { thread::yield_now() } else { thread::sleep(wait) }
}
