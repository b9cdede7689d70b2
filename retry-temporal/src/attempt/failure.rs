//! A report and its verdict as the SDK's application failure.

use std::time::Duration;

use method_retry::Failure;
use temporalio_common::RetryPolicy as SdkPolicy;
use temporalio_common::data_converters::{
    DefaultFailureConverter, FailureConverter, PayloadConverter, SerializationContextData,
};
use temporalio_common::error::IncomingError;
use temporalio_common::protos::temporal::api::failure::v1 as proto;
use temporalio_sdk::{ApplicationFailure, WorkflowTermination};

use super::report::{Report, listed};
use super::verdict::Verdict;
use crate::policy::{LONGEST, PolicyError};

pub(super) fn to_failure(
    mut report: Report,
    verdict: Verdict,
    server: Option<&SdkPolicy>,
) -> ApplicationFailure {
    // The server would stop at this type, though the list means another enum's variant by it.
    report.failure_type.take_if(|name| verdict.retries() && listed(server).contains(name));
    // `stop_reason` tells the non-retryable cases apart by their delay and their cause.
    let (non_retryable, delay) = match verdict {
        Verdict::UpToServer(hint) => (false, hint),
        Verdict::Backoff(_) => (false, None),
        Verdict::Wait(wait) => (false, Some(wait)),
        Verdict::OwnDelay => (false, report.own_delay),
        Verdict::HintTooLong(hint) => (true, Some(hint)),
        Verdict::Expired => (true, Some(Duration::ZERO)),
        Verdict::NonRetryable | Verdict::Cancelled => (true, None),
    };
    let cause = match verdict {
        Verdict::Cancelled => Some(cancellation(report.text.to_string())),
        _ => report.cause,
    };
    ApplicationFailure::builder(report.text)
        .maybe_type_name(report.failure_type)
        .non_retryable(non_retryable)
        .maybe_next_retry_delay(delay.map(|delay| delay.min(LONGEST)))
        .maybe_details(report.details)
        .category(report.category)
        .maybe_cause(cause.and_then(decode).map(Box::new))
        .build()
}

/// A failure that is never retried, whatever the server's policy.
pub(super) fn fatal(failure: &impl Failure) -> ApplicationFailure {
    to_failure(Report::of_failure(failure, None), Verdict::NonRetryable, None)
}

fn cancellation(message: String) -> proto::Failure {
    let info = proto::CanceledFailureInfo::default();
    proto::Failure {
        message,
        failure_info: Some(proto::failure::FailureInfo::CanceledFailureInfo(info)),
        ..Default::default()
    }
}

/// The SDK makes a cause only by decoding one.
fn decode(failure: proto::Failure) -> Option<IncomingError> {
    let (payloads, context) = (PayloadConverter::default(), SerializationContextData::None);
    (DefaultFailureConverter::default().to_error(failure, &payloads, &context)).ok()
}

impl From<PolicyError> for WorkflowTermination {
    fn from(error: PolicyError) -> Self {
        fatal(&error).into()
    }
}
