//! The steps of a call that the async and blocking drivers share: begin, accept, recover.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::attempt::{Clock, after};
use super::progress::{Filter, Next, Progress, Site, classify};
use super::{Attempt, Operation, Question};
use crate::failure::Inspect;
use crate::observe::report_give_up;
use crate::policy::{Layers, Timeouts};
use crate::{FailureClass, InvalidOptions, RetryError, RetryOptions, StopReason};

pub(super) type Ending<O> = Result<<O as Operation>::Ok, RetryError<<O as Operation>::Error>>;

/// A slot for the last error. `()` keeps nothing, so a non-`Send` error leaves the call `Send`.
pub trait Keep<E>: Default {
    fn put(&mut self, error: E);
    fn take(&mut self) -> Option<E>;
}

impl<E> Keep<E> for Option<E> {
    fn put(&mut self, error: E) {
        *self = Some(error);
    }

    fn take(&mut self) -> Option<E> {
        Option::take(self)
    }
}

impl<E> Keep<E> for () {
    fn put(&mut self, _: E) {}

    fn take(&mut self) -> Option<E> {
        None
    }
}

/// Validates the options and, if a limit needs it, notes the time in `started`.
#[inline]
pub(super) fn begin<O: Operation>(
    operation: &O,
    overrides: Option<&RetryOptions>,
    timeouts: Timeouts,
    clock: Clock,
    started: &mut Option<Instant>,
) -> Result<Attempt, InvalidOptions> {
    let start = operation.layers(overrides).check(O::abilities(timeouts))?;
    let mut deadline = None;
    if start.timed {
        let now = *started.insert(clock.now());
        deadline = start.timeout.map(|timeout| after(now, timeout));
    }
    Ok(Attempt::new(1, deadline, clock))
}

#[cold]
pub(super) fn refuse<O: Operation>(operation: &O, invalid: InvalidOptions) -> RetryError<O::Error> {
    let reason = StopReason::InvalidOptions;
    report_give_up(operation.function(), 0, reason.as_str(), reason);
    RetryError::aborted(invalid.into(), None, O::Inspect::AS_ERROR)
}

/// An attempt that did not succeed.
pub(super) enum Setback<T, E> {
    Error(E),
    NotReady(T, FailureClass),
    Cut,
}

/// The attempt's value, if it is a success.
#[inline]
pub(super) fn accept<O: Operation>(
    operation: &mut O,
    overrides: Option<&RetryOptions>,
    finished: O::Finished,
) -> Result<O::Ok, Setback<O::Ok, O::Error>> {
    let result = operation.finish(finished).ok_or(Setback::Cut)?;
    let value = result.map_err(Setback::Error)?;
    if let Some(class) = operation.ask(Question::Ok(&value)) {
        return Err(Setback::NotReady(value, class));
    }
    if let Some(budget) = operation.layers(overrides).budget() {
        budget.record_success();
    }
    Ok(value)
}

/// The error of a plain call, which has the function's own type.
#[cold]
pub(super) fn own_error<O: Operation>(operation: &mut O, error: RetryError<O::Error>) -> O::Error {
    error.into_own().unwrap_or_else(|aborted| {
        let mut slot = None;
        operation.ask(Question::Aborted(aborted, &mut slot));
        slot.expect("the attribute demands a conversion wherever a plain call can be aborted")
    })
}

/// What a call remembers between attempts.
#[derive(Default)]
pub(super) struct History<K> {
    pub(super) progress: Progress,
    last_error: K,
}

impl<K> History<K> {
    /// Ends the call, or gives the wait before the next attempt.
    pub(super) fn recover<O: Operation>(
        &mut self,
        operation: &mut O,
        overrides: Option<&RetryOptions>,
        elapsed: Duration,
        setback: Setback<O::Ok, O::Error>,
    ) -> ControlFlow<Ending<O>, Duration>
    where
        K: Keep<O::Error>,
    {
        // The user's filters borrow the operation mutably, so its options cannot be borrowed too.
        let options = operation.options().cloned();
        let site = Site {
            layers: Layers {
                annotation: operation.annotation(),
                options: options.as_ref(),
                overrides,
            },
            function: operation.function(),
            can_repeat: operation.can_repeat(),
        };
        let (error, view);
        let class = match &setback {
            Setback::Error(failed) => {
                error = Some(failed);
                let seen = O::Inspect::view(failed);
                let class = classify(&seen, site.layers, &mut |filter| {
                    operation.ask(filter.about(failed))
                });
                view = Some(seen);
                class
            }
            Setback::NotReady(_, class) => {
                (error, view) = (None, None);
                *class
            }
            Setback::Cut => {
                (error, view) = (None, None);
                FailureClass::TimedOut
            }
        };

        let as_error = O::Inspect::AS_ERROR;
        match self.progress.decide(&site, elapsed, class, view.as_ref()) {
            Next::Retry { event, keep_error } => {
                let wait = event.wait;
                operation.ask(Question::Retrying(&event.with_error(error)));
                if keep_error && let Setback::Error(error) = setback {
                    self.last_error.put(error);
                }
                ControlFlow::Continue(wait)
            }
            Next::Stop(reason) => ControlFlow::Break(match setback {
                Setback::NotReady(value, _) => Ok(value),
                Setback::Error(error) => {
                    let attempts = self.progress.failures;
                    Err(RetryError::failed(reason, attempts, error, as_error))
                }
                Setback::Cut => {
                    let aborted = self.progress.timed_out();
                    Err(RetryError::aborted(
                        aborted,
                        self.last_error.take(),
                        as_error,
                    ))
                }
            }),
        }
    }
}

impl Filter {
    pub(super) fn about<T, E>(self, error: &E) -> Question<'_, T, E> {
        match self {
            Self::Pattern(position) => Question::Listed(position, error),
            Self::Last => Question::Filter(error),
        }
    }
}
