//! A single attempt, for an engine that does the retrying itself.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use super::attempt::{Clock, after};
use super::{Attempt, Call, Operation, Question, Retry};
use crate::failure::Inspect;
use crate::policy::Timeouts;
use crate::{FailureClass, ListedPattern};

/// The failure of [one attempt](Retry::once), with all that an engine needs to record it.
#[derive(Debug)]
#[non_exhaustive]
pub struct AttemptError<E> {
    /// What the body returned.
    pub error: E,
    /// The class by the error's own flags, `retry_if`, and the patterns that have no
    /// [failure type](ListedPattern::failure_type). Names are left to the engine.
    pub class: FailureClass,
    /// The error's failure type, if it has one.
    pub failure_type: Option<String>,
    /// The failure types further down an erased error's chain, which a listed name matches too.
    pub nested_types: Vec<String>,
    /// The error's text, if its type is known to have any.
    pub message: Option<String>,
    /// The text of each of its causes, outermost first.
    pub causes: Vec<String>,
    /// The error's [details](crate::Failure::details).
    pub details: Option<String>,
}

impl<T, E, C: Call<Output = Result<T, E>>> Retry<C> {
    /// Runs exactly one attempt, for a workflow engine that schedules the others.
    ///
    /// The body's `attempt = …` reports `number` and `timeout`, but nothing cuts it. Run-time
    /// options, `retry_while` and `on_retry` play no part: read them from [`policy`](Self::policy).
    ///
    /// # Errors
    ///
    /// The body's error, classified.
    pub async fn once(self, number: u32, timeout: Option<Duration>) -> Result<T, AttemptError<E>> {
        let deadline = timeout.map(|timeout| after(Clock::System.now(), timeout));
        let attempt = Attempt::new(number, deadline, Clock::System);
        let mut call = pin!(self.call);
        poll_fn(|cx| call.as_mut().__poll_once(cx, attempt)).await
    }
}

pub(super) fn poll_once<O: Operation<Started = F>, F: Future<Output = O::Finished>>(
    (operation, mut running): (&mut O, Pin<&mut Option<F>>),
    cx: &mut Context<'_>,
    attempt: Attempt,
) -> Poll<Result<O::Ok, AttemptError<O::Error>>> {
    if running.is_none() {
        running.set(Some(operation.start(attempt)));
    }
    let running = running.as_pin_mut().expect("an attempt was just started");
    let result = operation.finish(ready!(running.poll(cx)));
    let result = result.expect("nothing cuts an attempt on the system clock");
    Poll::Ready(result.map_err(|error| describe(operation, error)))
}

fn describe<O: Operation>(operation: &mut O, error: O::Error) -> AttemptError<O::Error> {
    let view = O::Inspect::view(&error);
    let abilities = O::Inspect::abilities(Timeouts::Applied);
    let entries = operation.annotation().entries.iter().enumerate();
    let nameless = entries.filter_map(|(position, &entry)| {
        let pattern = ListedPattern::new(entry, abilities)?;
        (pattern.failure_type().is_none()).then_some(Question::Listed(position, &error))
    });
    let mut class = view.class();
    if !class.is_final() {
        let mut filters = nameless.chain([Question::Filter(&error)]);
        class = (filters.find_map(|question| operation.ask(question))).unwrap_or(class);
    }
    let failure = view.failure();
    let causes = std::iter::successors(view.error().and_then(|it| it.source()), |it| it.source());
    AttemptError {
        class,
        failure_type: failure.map(|it| it.failure_type().to_owned()),
        nested_types: view.failures().skip(1).map(|it| it.failure_type().to_owned()).collect(),
        message: view.error().map(ToString::to_string),
        causes: causes.take(32).map(ToString::to_string).collect(),
        details: failure.and_then(|it| it.details()).map(str::to_owned),
        error,
    }
}
