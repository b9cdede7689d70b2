//! What the session reads from a failure, whatever its type.

use std::time::Duration;

use super::erased::ErasedHooks;
use super::report;
use super::step::Stop;
use super::verdict::Filters;
use crate::budget::Outcome;
use crate::error::Aborted;
use crate::failure::{ApplicationFailure, Chain, Failure, FailureClass, View};
use crate::options::{Annotation, RetryEvent};
use crate::policy::Sources;

/// A [`Failed`](super::Failed), with a view in place of its error.
pub(super) enum Inspected<'a> {
    Error(View<'a>),
    NotReady,
    Response(&'a ApplicationFailure),
    Aborted(&'a Aborted, Option<View<'a>>),
}

impl<'a> Inspected<'a> {
    /// The failure whose name and flags count.
    pub(super) fn view(&self) -> View<'a> {
        match *self {
            Self::Error(view) => view,
            Self::NotReady => View::default(),
            Self::Response(failure) => View::of_failure(failure),
            Self::Aborted(aborted, _) => View::of_failure(aborted),
        }
    }

    pub(super) fn is_cut(&self) -> bool {
        matches!(self, Self::Aborted(..))
    }

    /// The name for events and counters.
    fn name(&self, chain: &Chain<'a>) -> &'a str {
        chain.name().unwrap_or(if let Self::NotReady = self { "NotReady" } else { "Error" })
    }

    /// Classifies the failure of attempt number `attempt`. `chain` is that of its view.
    pub(super) fn classify(
        &self,
        sources: Sources<'_>,
        hooks: &mut dyn ErasedHooks,
        attempt: u32,
        chain: &Chain<'_>,
    ) -> FailureClass {
        let filters = Filters::of(sources);
        match *self {
            Self::Error(_) => filters.classify(hooks, attempt, chain, Some(chain)),
            Self::NotReady => FailureClass::Retryable,
            Self::Response(_) => filters.classify(hooks, attempt, chain, None),
            Self::Aborted(_, error) => {
                filters.classify(hooks, attempt, chain, error.map(Chain::new).as_ref())
            }
        }
    }

    /// Whether this is a response such as a 404, which the policy does not retry and the call
    /// returns as it would any other.
    pub(super) fn is_ordinary_response(&self, class: FailureClass) -> bool {
        class == FailureClass::NonRetryable
            && matches!(self, Self::Response(failure) if failure.can_be_overruled())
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
            _ if matches!(self, Self::NotReady) => Some(Outcome::Success),
            FailureClass::Cancelled => None,
            FailureClass::NonRetryable if !self.is_cut() => Some(Outcome::FinalError),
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
        hooks: &mut dyn ErasedHooks,
        attempt: u32,
        wait: Duration,
        chain: &Chain<'a>,
    ) {
        let (function, failure_type) = (sources.annotation.name, self.name(chain));
        report::retrying(function, attempt, wait, failure_type);
        let error = matches!(self, Self::Error(_)).then_some(&());
        let event = RetryEvent { function, attempt, wait, failure_type, error };
        if let Some(hook) = sources.highest(|values| values.on_retry.as_ref()) {
            let view = self.view();
            hook.call(&event.with_error(view.printable().filter(|_| !self.is_cut())));
        }
        hooks.on_retry(&event);
    }

    /// Tells the log and the counters that the call ends with this failure.
    pub(super) fn report_giving_up(&self, annotation: &Annotation, stop: Stop, chain: &Chain<'a>) {
        let (function, failure_type) = (annotation.function(), self.name(chain));
        report::giving_up(function, stop.attempts, failure_type, stop.reason, self.is_cut());
    }
}
