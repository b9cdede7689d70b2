//! A report and its verdict as the SDK's application failure.

use std::time::Duration;

use method_retry::Failure;
use temporalio_common::data_converters::{
    DefaultFailureConverter, FailureConverter, PayloadConverter, SerializationContextData,
};
use temporalio_common::error::{FailurePayloads, IncomingError};
use temporalio_common::protos::temporal::api::failure::v1 as proto;
use temporalio_sdk::{ApplicationFailure, WorkflowTermination};

use super::report::{Cause, Report, Text};
use super::verdict::Verdict;
use crate::policy::{LONGEST, PolicyError};

pub(super) fn to_failure(report: Report, verdict: Verdict) -> ApplicationFailure {
    // `stop_reason` tells the non-retryable cases apart by their delay and their cause.
    let (non_retryable, delay) = match verdict {
        Verdict::UpToServer(hint) => (false, hint),
        Verdict::Backoff(_) => (false, None),
        Verdict::Wait(wait) => (false, Some(wait)),
        Verdict::HintTooLong(hint) => (true, Some(hint)),
        Verdict::Expired => (true, Some(Duration::ZERO)),
        Verdict::NonRetryable | Verdict::Cancelled => (true, None),
    };
    let cause =
        matches!(verdict, Verdict::Cancelled).then(|| cancellation(report.text.to_string()));
    ApplicationFailure::builder(report.text)
        .maybe_type_name(report.failure_type)
        .non_retryable(non_retryable)
        .maybe_next_retry_delay(delay.map(|delay| delay.min(LONGEST)))
        .maybe_details(report.details.map(FailurePayloads::from))
        .maybe_cause(cause.flatten().map(Box::new))
        .build()
}

/// A failure that is never retried, whatever the server's policy.
pub(super) fn fatal(failure: &impl Failure) -> ApplicationFailure {
    to_failure(Report::of_failure(failure), Verdict::NonRetryable)
}

/// Stops the retries of one of the SDK's own errors. Its flag cannot be changed, so it becomes the
/// cause of a failure that has the flag.
pub(super) fn stopped(error: impl Into<Cause>) -> ApplicationFailure {
    let cause = error.into();
    let application = cause.downcast_ref::<ApplicationFailure>();
    let failure_type = application.and_then(|it| it.type_name().map(str::to_owned));
    let failure = ApplicationFailure::builder(Text::wrapping(cause)).maybe_type_name(failure_type);
    failure.non_retryable(true).build()
}

/// The SDK makes its cancellation error only by decoding one.
fn cancellation(message: String) -> Option<IncomingError> {
    let info = proto::CanceledFailureInfo::default();
    let failure = proto::Failure {
        message,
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
