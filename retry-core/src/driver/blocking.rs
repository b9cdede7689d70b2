//! The driver for blocking code.

use std::ops::ControlFlow;
use std::thread;
use std::time::{Duration, Instant};

use super::Operation;
use super::attempt::Clock;
use super::course::{Ending, History, Setback, accept, begin, own_error, refuse};
use crate::annotation::Annotation;
use crate::policy::Timeouts;

/// Runs an annotated blocking function.
///
/// # Errors
///
/// The last attempt's error.
#[inline]
pub fn run_blocking<O, F>(mut operation: O) -> Result<O::Ok, O::Error>
where
    O: Operation<Started = F, Finished = F>,
{
    run_blocking_detailed(&mut operation).map_err(|error| own_error(&mut operation, error))
}

#[inline]
pub(crate) fn run_blocking_detailed<O, F>(operation: &mut O) -> Ending<O>
where
    O: Operation<Started = F, Finished = F>,
{
    let timeouts = if operation.annotation().has(Annotation::ATTEMPT) {
        Timeouts::Applied
    } else {
        Timeouts::Blocking
    };
    let mut started = None;
    let first = begin(operation, None, timeouts, Clock::System, &mut started)
        .map_err(|invalid| refuse(operation, invalid))?;
    let finished = operation.start(first);
    accept(operation, None, finished).or_else(|setback| run_retries(operation, started, setback))
}

#[cold]
fn run_retries<O, F>(
    operation: &mut O,
    started: Option<Instant>,
    mut setback: Setback<O::Ok, O::Error>,
) -> Ending<O>
where
    O: Operation<Started = F, Finished = F>,
{
    // No attempt is cut here, so none needs the error of an earlier one.
    let mut history = History::<()>::default();
    loop {
        let elapsed = started.map_or(Duration::ZERO, |started| started.elapsed());
        match history.recover(operation, None, elapsed, setback) {
            ControlFlow::Break(ending) => return ending,
            ControlFlow::Continue(Duration::ZERO) => thread::yield_now(),
            ControlFlow::Continue(wait) => thread::sleep(wait),
        }
        let attempt =
            (history.progress).next_attempt(operation.layers(None), started, Clock::System);
        let finished = operation.start(attempt);
        match accept(operation, None, finished) {
            Ok(value) => return Ok(value),
            Err(next) => setback = next,
        }
    }
}
