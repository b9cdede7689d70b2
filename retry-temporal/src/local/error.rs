//! A local activity's error in the shape that the server gives a normal one.

use temporalio_common::RetryPolicy as SdkPolicy;
use temporalio_common::data_converters::{
    DefaultFailureConverter, FailureConverter, PayloadConverter, SerializationContextData,
    WorkflowSerializationContext,
};
use temporalio_common::error::IncomingError;
use temporalio_common::protos::temporal::api::common::v1::ActivityType;
use temporalio_common::protos::temporal::api::enums::v1::{RetryState, TimeoutType};
use temporalio_common::protos::temporal::api::failure::v1::failure::FailureInfo;
use temporalio_common::protos::temporal::api::failure::v1::{ActivityFailureInfo, Failure};
use temporalio_sdk::ActivityExecutionError;

use super::list::stops_at_a_cut;

/// The SDK gives an application failure bare, with no retry state, and wraps a timeout as if it
/// were a cancellation.
pub(super) fn as_from_server(
    error: ActivityExecutionError,
    name: String,
    policy: &SdkPolicy,
    payloads: &PayloadConverter,
) -> ActivityExecutionError {
    let ActivityExecutionError::Failed(failed) = &error else {
        return error;
    };
    let last = failed.cause().map_or(failed.failure(), IncomingError::failure);
    let info = ActivityFailureInfo {
        activity_type: Some(ActivityType { name }),
        retry_state: retry_state(last, policy).into(),
        ..Default::default()
    };
    let failure = Failure {
        message: last.message.clone(),
        cause: Some(Box::new(last.clone())),
        failure_info: Some(FailureInfo::ActivityFailureInfo(info)),
        ..Default::default()
    };
    // The SDK makes its activity error only by decoding one.
    let context = SerializationContextData::Workflow(WorkflowSerializationContext::new());
    match DefaultFailureConverter::default().to_error(failure, payloads, &context) {
        Ok(IncomingError::Activity(failed)) => ActivityExecutionError::Failed(failed),
        _ => error,
    }
}

/// Why the SDK made no attempt after `last`.
fn retry_state(last: &Failure, policy: &SdkPolicy) -> RetryState {
    let is_listed =
        |name: &String| !name.is_empty() && policy.non_retryable_error_types().contains(name);
    match &last.failure_info {
        Some(FailureInfo::ApplicationFailureInfo(info))
            if info.non_retryable || is_listed(&info.r#type) =>
        {
            RetryState::NonRetryableFailure
        }
        Some(FailureInfo::TimeoutFailureInfo(info))
            if info.timeout_type() != TimeoutType::StartToClose =>
        {
            RetryState::Timeout
        }
        Some(FailureInfo::TimeoutFailureInfo(_)) if stops_at_a_cut(policy) => {
            RetryState::NonRetryableFailure
        }
        Some(FailureInfo::CanceledFailureInfo(_)) => RetryState::CancelRequested,
        _ => RetryState::MaximumAttemptsReached,
    }
}
