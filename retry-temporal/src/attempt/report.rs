//! What is recorded of an attempt's error. All of its text passes through here.

use std::any::Any;
use std::error::Error;
use std::iter::successors;

use method_retry::{AttemptError, Failure, FailureClass};
use temporalio_sdk::ApplicationFailure;

/// Ends the chain of an error that is its own source.
const MOST_CAUSES: usize = 32;

pub(super) type Cause = Box<dyn Error + Send + Sync>;

/// All that the server records of an error.
pub(super) struct Report {
    pub(super) class: FailureClass,
    pub(super) failure_type: Option<String>,
    pub(super) nested_types: Vec<String>,
    pub(super) text: Text,
    pub(super) details: Option<String>,
}

/// A message and its causes. The SDK follows `source()` to build the server's chain of failures.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct Text {
    message: String,
    #[source]
    cause: Option<Cause>,
}

impl Text {
    fn new(message: String, causes: Vec<String>) -> Self {
        let link = |cause, message| Some(Box::new(Self { message, cause }) as Cause);
        let cause = causes.into_iter().rfold(None, link);
        Self { message, cause }
    }

    /// Repeats the message of `cause`.
    pub(super) fn wrapping(cause: Cause) -> Self {
        Self { message: cause.to_string(), cause: Some(cause) }
    }
}

impl Report {
    /// Also gives back the error, if it is the SDK's `Own` type or its application failure. Those
    /// say things that a report has no room for, such as "continue as new".
    pub(super) fn of_attempt<E: 'static, Own: From<ApplicationFailure> + 'static>(
        failed: AttemptError<E>,
    ) -> (Self, Option<Own>) {
        let message = (failed.message).unwrap_or_else(|| std::any::type_name::<E>().to_owned());
        let report = Self {
            class: failed.class,
            failure_type: failed.failure_type.filter(|name| !name.is_empty()),
            nested_types: failed.nested_types,
            text: Text::new(message, failed.causes),
            details: failed.details,
        };
        let error: Box<dyn Any> = Box::new(failed.error);
        let own = (error.downcast::<Own>().map(|own| *own))
            .or_else(|other| other.downcast::<ApplicationFailure>().map(|it| Own::from(*it)));
        (report, own.ok())
    }

    pub(super) fn of_failure(failure: &(impl Failure + ?Sized)) -> Self {
        let (name, error) = (failure.failure_type(), failure.as_error());
        let message = error.map_or_else(|| name.to_owned(), ToString::to_string);
        let causes = successors(error.and_then(Error::source), |&cause| cause.source());
        let causes = causes.take(MOST_CAUSES).map(ToString::to_string);
        Self {
            class: FailureClass::of(failure),
            failure_type: (!name.is_empty()).then(|| name.to_owned()),
            nested_types: Vec::new(),
            text: Text::new(message, causes.collect()),
            details: failure.details().map(str::to_owned),
        }
    }
}
