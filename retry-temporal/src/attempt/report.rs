//! An attempt's error as the SDK's application failure.

use std::any::Any;
use std::error::Error;
use std::iter::successors;

use method_retry::{AttemptError, Failure, FailureClass};
use temporalio_common::data_converters::{
    DefaultFailureConverter, FailureConverter, PayloadConverter, SerializationContextData,
};
use temporalio_common::error::{FailurePayloads, IncomingError};
use temporalio_common::protos::temporal::api::failure::v1 as proto;
use temporalio_sdk::{ApplicationFailure, WorkflowTermination};

use super::verdict::Verdict;
use crate::PolicyError;
use crate::policy::LONGEST;

/// Ends the chain of an error that is its own source.
const MOST_CAUSES: usize = 32;

type Cause = Box<dyn Error + Send + Sync>;

/// All that the server records of an error.
pub(super) struct Report {
    pub(super) class: FailureClass,
    pub(super) failure_type: Option<String>,
    pub(super) nested_types: Vec<String>,
    text: Text,
    details: Option<String>,
}

/// A message and its causes. The SDK follows `source()` to build the server's chain of failures.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Text {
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

    pub(super) fn into_failure(self, verdict: Verdict) -> ApplicationFailure {
        let (non_retryable, delay) = match verdict {
            Verdict::UpToServer(hint) => (false, hint),
            Verdict::Wait(wait) => (false, Some(wait)),
            // The flag together with a hint is how `stop_reason` knows this case.
            Verdict::HintTooLong(hint) => (true, Some(hint)),
            Verdict::NonRetryable | Verdict::Cancelled => (true, None),
        };
        let cause = matches!(verdict, Verdict::Cancelled).then(|| cancellation(&self.text.message));
        ApplicationFailure::builder(self.text)
            .maybe_type_name(self.failure_type)
            .non_retryable(non_retryable)
            .maybe_next_retry_delay(delay.map(|delay| delay.min(LONGEST)))
            .maybe_details(self.details.map(FailurePayloads::from))
            .maybe_cause(cause.flatten().map(Box::new))
            .build()
    }
}

/// A failure that is never retried, whatever the server's policy.
pub(super) fn fatal(failure: &impl Failure) -> ApplicationFailure {
    Report::of_failure(failure).into_failure(Verdict::NonRetryable)
}

/// Stops the retries of one of the SDK's own errors. Its flag cannot be changed, so it becomes the
/// cause of a failure that has the flag.
pub(super) fn stopped(error: impl Into<Cause>) -> ApplicationFailure {
    let cause = error.into();
    let application = cause.downcast_ref::<ApplicationFailure>();
    let failure_type = application.and_then(|it| it.type_name().map(str::to_owned));
    let text = Text { message: cause.to_string(), cause: Some(cause) };
    let failure = ApplicationFailure::builder(text).maybe_type_name(failure_type);
    failure.non_retryable(true).build()
}

/// The SDK makes its cancellation error only by decoding one.
fn cancellation(message: &str) -> Option<IncomingError> {
    let info = proto::CanceledFailureInfo::default();
    let failure = proto::Failure {
        message: message.to_owned(),
        failure_info: Some(proto::failure::FailureInfo::CanceledFailureInfo(info)),
        ..Default::default()
    };
    let (payloads, context) = (PayloadConverter::default(), SerializationContextData::None);
    (DefaultFailureConverter::default().to_error(failure, &payloads, &context)).ok()
}

impl From<PolicyError> for WorkflowTermination {
    fn from(error: PolicyError) -> Self {
        fatal(&error).into()
    }
}
