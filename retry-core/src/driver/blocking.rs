//! The driver for blocking code.

use std::ops::ControlFlow;
use std::thread;
use std::time::{Duration, Instant};

use super::attempt::Clock;
use super::course::{Report, Setback, accept, begin, refuse};
use super::history::History;
use super::operation::{Ask, Operation, Question};
use super::site::Site;
use crate::annotation::Annotation;
use crate::failure::Inspect;
use crate::policy::{Layers, Timeouts};
use crate::{RetryError, RetryOptions};

#[inline(always)]
pub(crate) fn block<R, O, F>(
    mut operation: O,
    options: Option<&RetryOptions>,
) -> Result<O::Ok, R::Error>
where
    R: Report<O::Error>,
    O: Operation<Started = F, Finished = F>,
{
    let layers = Layers::new(operation.annotation(), options, None);
    let timeouts = if layers.annotation.has(Annotation::ATTEMPT) {
        Timeouts::Applied
    } else {
        Timeouts::Blocking
    };
    let abilities = O::Inspect::abilities(timeouts);
    let (known, mut started) = (layers.known_start(abilities), None);
    let first = match known.map_or_else(|| layers.check(abilities), Ok) {
        Ok(start) => begin(start, Clock::System, &mut started),
        Err(invalid) => {
            let error = refuse::<_, O::Inspect>(&Site::new(&operation, layers), invalid);
            return Err(R::report(error, &mut move |question| operation.ask(question)));
        }
    };
    let finished = operation.start(first);
    match accept(&mut operation, layers, finished) {
        Ok(value) => Ok(value),
        Err(setback) => run_retries::<R, O, F>(operation, options, started, setback),
    }
}

#[cold]
#[inline(never)]
fn run_retries<R, O, F>(
    mut operation: O,
    options: Option<&RetryOptions>,
    started: Option<Instant>,
    mut setback: Setback<O::Ok, O::Error>,
) -> Result<O::Ok, R::Error>
where
    R: Report<O::Error>,
    O: Operation<Started = F, Finished = F>,
{
    let layers = Layers::new(operation.annotation(), options, None);
    // No attempt is cut here, so none needs the error of an earlier one.
    let mut history = History::<()>::default();
    loop {
        let site = Site::new(&operation, layers);
        let ask = &mut |question: Question<'_, _, _>| operation.ask(question);
        if let ControlFlow::Break(ending) =
            wait::<_, _, O::Inspect>(&mut history, &site, ask, started, setback)
        {
            return ending.map_err(|error| R::report(error, ask));
        }
        let finished = operation.start(history.next_attempt(layers, started, Clock::System));
        match accept(&mut operation, layers, finished) {
            Ok(value) => return Ok(value),
            Err(next) => setback = next,
        }
    }
}

/// Ends the call, or sleeps until the next attempt. A zero wait only yields to other threads.
#[inline(never)]
fn wait<T, E, I: Inspect<E>>(
    history: &mut History<()>,
    site: &Site<'_>,
    ask: Ask<'_, T, E>,
    started: Option<Instant>,
    setback: Setback<T, E>,
) -> ControlFlow<Result<T, RetryError<E>>> {
    let elapsed = started.map_or(Duration::ZERO, |started| started.elapsed());
    match history.recover::<T, E, I>(site, ask, elapsed, setback)? {
        Duration::ZERO => thread::yield_now(),
        wait => thread::sleep(wait),
    }
    ControlFlow::Continue(())
}
