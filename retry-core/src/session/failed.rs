//! An attempt that did not succeed.

use super::hooks::Hooks;
use super::report;
use super::verdict::Filters;
use crate::budget::Outcome;
use crate::error::{Aborted, RetryError};
use crate::failure::{ApplicationFailure, Chain, FailureClass, Inspector, View};
use crate::options::RetryEvent;
use crate::policy::{Sources, StopReason};

/// What a call returns.
pub(crate) type Ending<T, E> = Result<T, RetryError<E>>;

/// How an attempt failed.
pub(crate) enum Failed<T, E> {
    Error(E),
    /// An `Ok` value that `retry_while` retries.
    NotReady(T),
    /// An `Ok` value that stands for a failure, as a response with a bad status does.
    Response(T, ApplicationFailure),
    /// The body has no result, as when it was cut. The error is what the `Aborted` converts to.
    Aborted(Aborted, Option<E>),
}

impl<T, E> Failed<T, E> {
    /// Tells a success from a failure.
    #[inline]
    pub(crate) fn check(result: Result<T, E>, hooks: &mut impl Hooks<T, E>) -> Result<T, Self> {
        let value = result.map_err(Self::Error)?;
        match hooks.failure_in(&value) {
            Some(failure) => Err(Self::Response(value, failure)),
            None if hooks.retry_while(&value) => Err(Self::NotReady(value)),
            None => Ok(value),
        }
    }

    pub(super) fn aborted(aborted: Aborted, hooks: &mut dyn Hooks<T, E>) -> Self {
        let converted = hooks.convert(&aborted);
        Self::Aborted(aborted, converted)
    }

    /// The failure whose name and flags count.
    pub(super) fn view(&self, inspector: Inspector<E>) -> View<'_> {
        match self {
            Self::Error(error) => (inspector.view)(error),
            Self::NotReady(_) => View::default(),
            Self::Response(_, failure) => View::of_failure(failure),
            Self::Aborted(aborted, _) => View::of_failure(aborted),
        }
    }

    /// The name for events and counters.
    pub(super) fn name<'a>(&self, chain: &Chain<'a>) -> &'a str {
        chain.name().unwrap_or(if let Self::NotReady(_) = self { "NotReady" } else { "Error" })
    }

    pub(super) fn classify(
        &self,
        filters: &Filters<'_>,
        hooks: &mut dyn Hooks<T, E>,
        attempt: u32,
        chain: &Chain<'_>,
    ) -> FailureClass {
        match self {
            Self::Error(error) => filters.classify_error(hooks, attempt, error, chain),
            Self::NotReady(_) => FailureClass::Retryable,
            Self::Response(_, failure) => filters.classify_other(hooks, attempt, failure, None),
            Self::Aborted(cut, error) => {
                filters.classify_other(hooks, attempt, cut, error.as_ref())
            }
        }
    }

    /// What the failure says of the server, if anything.
    pub(super) fn outcome(
        &self,
        class: FailureClass,
        attempt: u32,
        chain: &Chain<'_>,
    ) -> Option<Outcome> {
        /// How this library, `io::Error`, reqwest, tonic and a gateway name a timeout.
        const TIMEOUTS: [&str; 4] = ["TimedOut", "Timeout", "DeadlineExceeded", "504"];

        match class {
            _ if matches!(self, Self::NotReady(_)) => Some(Outcome::Success),
            FailureClass::Cancelled => None,
            FailureClass::NonRetryable if !matches!(self, Self::Aborted(..)) => {
                Some(Outcome::FinalError)
            }
            _ => {
                let timed_out =
                    class == FailureClass::TimedOut || TIMEOUTS.iter().any(|it| chain.is_named(it));
                Some(Outcome::Failure { is_first: attempt == 1, timed_out })
            }
        }
    }

    /// Tells the log, the counters and the hooks that a retry is about to wait.
    pub(super) fn report_retry(
        &self,
        sources: Sources<'_>,
        hooks: &mut dyn Hooks<T, E>,
        event: &RetryEvent<'_, E>,
    ) {
        report::retrying(event.function, event.attempt, event.wait, event.failure_type);
        if let Some(hook) = sources.highest(|values| values.on_retry.as_ref()) {
            let view = self.view(hooks.inspector());
            let is_cut = matches!(self, Self::Aborted(..));
            hook.call(&event.with_error(view.printable().filter(|_| !is_cut)));
        }
        hooks.on_retry(&event.with_error(if let Self::Error(error) = self {
            Some(error)
        } else {
            None
        }));
    }

    /// What the body returned, if anything.
    pub(super) fn into_result(self) -> Option<Result<T, E>> {
        match self {
            Self::Error(error) => Some(Err(error)),
            Self::NotReady(value) | Self::Response(value, _) => Some(Ok(value)),
            Self::Aborted(..) => None,
        }
    }

    /// What the call returns when it gives up. A value is returned as it is.
    pub(super) fn into_ending(
        self,
        reason: StopReason,
        attempts: u32,
        inspector: Inspector<E>,
    ) -> Ending<T, E> {
        match self {
            Self::Error(error) => Err(RetryError::failed(reason, attempts, error, inspector)),
            Self::NotReady(value) | Self::Response(value, _) => Ok(value),
            Self::Aborted(aborted, error) => {
                Err(RetryError::aborted(reason, aborted, error, inspector))
            }
        }
    }
}
