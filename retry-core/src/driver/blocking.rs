//! The driver for blocking code.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

use super::error_form::ErrorForm;
use super::operation::{Operation, Rejected};
use super::options_slot::OptionsSlot;
use super::timeout;
use crate::options::Annotation;
use crate::session::{Attempt, Caller, Check, Ending, Failed, Session, Step, after_first_success};
use crate::time::{Instant, after};

type BlockingSession<V, E> = Session<Option<Result<V, E>>>;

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
    let (mut session, sources) = (Session::default(), options.sources(O::ANNOTATION, None));
    let failed = match session.start_at_once(sources) {
        Some(first) => match run_attempt(&mut operation, first) {
            Ok(value) => {
                after_first_success(sources);
                return Ok(value);
            }
            Err(failed) => Some(failed),
        },
        None => None,
    };
    keep_trying::<Form, O, F>(operation, O::ANNOTATION, options, session, failed)
}

/// The loop that follows a first attempt which failed, or could not start at once.
///
/// It takes `annotation` from `block`, because `Validated` remembers the address of its keys, and
/// `O::ANNOTATION` may have another address here. `session` drops before `operation`, so the call
/// leaves the budget before its arguments go.
#[cold]
#[inline(never)]
fn keep_trying<Form, O, F>(
    mut operation: O,
    annotation: &'static Annotation,
    options: &impl OptionsSlot,
    mut session: BlockingSession<Rejected<O>, O::Error>,
    mut failed: Option<Failed<Rejected<O>, O::Error>>,
) -> Result<O::Ok, Form::Error>
where
    Form: ErrorForm<O::Error>,
    O: Operation<Started = F, Finished = F>,
{
    let sources = options.sources(annotation, None);
    loop {
        let caller = Caller { sources, hooks: operation.hooks(), is_detailed: Form::IS_DETAILED };
        let attempt = match next_attempt(&mut session, caller, failed) {
            Continue(attempt) => attempt,
            Break(ending) => return Form::end(ending).map(O::Hooks::give_back),
        };
        match run_attempt(&mut operation, attempt) {
            Ok(value) => {
                session.after_success(sources);
                return Ok(value);
            }
            Err(failure) => failed = Some(failure),
        }
    }
}

#[inline]
fn run_attempt<O: Operation<Started = F, Finished = F>, F>(
    operation: &mut O,
    attempt: Attempt,
) -> Result<O::Ok, Failed<Rejected<O>, O::Error>> {
    let finished = timeout::start(operation, attempt);
    let result = operation.finish(finished);
    operation.hooks().check(result)
}

/// Tells the session of a failure, and sleeps until an attempt may start or the call ends.
#[cold]
pub(super) fn next_attempt<V, E>(
    session: &mut BlockingSession<V, E>,
    mut caller: Caller<'_, E>,
    failed: Option<Failed<V, E>>,
) -> ControlFlow<Ending<V, E>, Attempt> {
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
