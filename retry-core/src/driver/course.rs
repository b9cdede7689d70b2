//! How a call begins, and how an attempt is judged. Every call takes these steps, so they are
//! inlined, and a constant annotation folds most of them away.

use std::time::Instant;

use super::attempt::{Clock, after};
use super::operation::Ask;
use super::site::Site;
use super::{Attempt, Operation, Question};
use crate::failure::Inspect;
use crate::observe::report_give_up;
use crate::options::Start;
use crate::policy::Layers;
use crate::{ApplicationFailure, Failure, InvalidOptions, RetryError, StopReason};

/// The first attempt. If a limit needs the time, it is noted in `started`.
#[inline(always)]
pub(super) fn begin(start: Start, clock: Clock, started: &mut Option<Instant>) -> Attempt {
    let mut deadline = None;
    if start.timed {
        let now = *started.insert(clock.now());
        if let Some(timeout) = start.timeout {
            deadline = Some(after(now, timeout));
        }
    }
    Attempt::new(1, deadline, clock)
}

#[cold]
pub(super) fn refuse<E, I: Inspect<E>>(site: &Site<'_>, invalid: InvalidOptions) -> RetryError<E> {
    let reason = StopReason::InvalidOptions;
    report_give_up(site.function(), 0, reason.as_str(), reason);
    RetryError::aborted(invalid.into(), None, I::AS_ERROR)
}

/// An attempt that did not succeed.
pub(super) enum Setback<T, E> {
    Error(E),
    /// An `Ok` value to retry, with the failure that it stands for if it has one.
    NotReady(T, Option<ApplicationFailure>),
    Cut,
}

impl<T, E> Setback<T, E> {
    pub(super) fn error(&self) -> Option<&E> {
        match self {
            Self::Error(error) => Some(error),
            Self::NotReady(..) | Self::Cut => None,
        }
    }

    pub(super) fn failure_type<I: Inspect<E>>(&self) -> &str {
        match self {
            Self::Error(error) => I::view(error).failure().map_or("Error", |it| it.failure_type()),
            Self::NotReady(_, failure) => {
                failure.as_ref().map_or("NotReady", Failure::failure_type)
            }
            Self::Cut => "TimedOut",
        }
    }
}

/// The attempt's value, if it is a success.
#[inline(always)]
pub(super) fn accept<O: Operation>(
    operation: &mut O,
    layers: Layers<'_>,
    finished: O::Finished,
) -> Result<O::Ok, Setback<O::Ok, O::Error>> {
    let value = match operation.finish(finished) {
        Some(Ok(value)) => value,
        Some(Err(error)) => return Err(Setback::Error(error)),
        None => return Err(Setback::Cut),
    };
    let failure = O::failure_in(&value);
    if failure.is_some() || const { O::ANSWERS } && operation.ask(Question::Ok(&value)).is_some() {
        return Err(Setback::NotReady(value, failure));
    }
    if let Some(budget) = layers.budget() {
        budget.record_success();
    }
    Ok(value)
}

/// The form in which a call returns its error.
pub(crate) trait Report<E> {
    type Error;
    /// Whether such a call can have `.with_options`.
    const OVERRIDES: bool;

    fn report<T>(error: RetryError<E>, ask: Ask<'_, T, E>) -> Self::Error;
}

/// As the function's own error type.
pub(crate) struct Plain;

impl<E> Report<E> for Plain {
    type Error = E;
    const OVERRIDES: bool = false;

    #[cold]
    fn report<T>(error: RetryError<E>, ask: Ask<'_, T, E>) -> E {
        error.into_own().unwrap_or_else(|aborted| {
            let mut slot = None;
            ask(Question::Aborted(&aborted, &mut slot));
            slot.expect("the attribute demands a conversion wherever a plain call can be aborted")
        })
    }
}

/// As a [`RetryError`].
pub(crate) struct Whole;

impl<E> Report<E> for Whole {
    type Error = RetryError<E>;
    const OVERRIDES: bool = true;

    #[inline]
    fn report<T>(error: RetryError<E>, _: Ask<'_, T, E>) -> RetryError<E> {
        error
    }
}
