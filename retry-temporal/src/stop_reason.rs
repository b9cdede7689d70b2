//! Why the server gave up, in the words that an in-process call uses.

use method_retry::StopReason;
use temporalio_common::error::IncomingError;
use temporalio_sdk::{ActivityExecutionError, ChildWorkflowExecutionError, RetryState};

/// Why the server gave up on an activity, or `None` if no retry policy decided it, as when a
/// payload cannot be converted.
#[must_use]
pub fn activity_stop_reason(error: &ActivityExecutionError) -> Option<StopReason> {
    match error {
        ActivityExecutionError::Failed(failed) => stop_reason(failed.retry_state(), failed.cause()),
        ActivityExecutionError::Cancelled(_) => Some(StopReason::Cancelled),
        _ => None,
    }
}

/// Why the server gave up on a child workflow, or `None` if no retry policy decided it, as when
/// the child is terminated.
#[must_use]
pub fn child_workflow_stop_reason(error: &ChildWorkflowExecutionError) -> Option<StopReason> {
    match error {
        ChildWorkflowExecutionError::Failed(failed) => {
            stop_reason(failed.retry_state(), failed.cause())
        }
        _ => None,
    }
}

fn stop_reason(state: RetryState, last: Option<&IncomingError>) -> Option<StopReason> {
    match (state, last) {
        (RetryState::CancelRequested, _) | (_, Some(IncomingError::Cancelled(_))) => {
            Some(StopReason::Cancelled)
        }
        (_, Some(IncomingError::Timeout(_))) => Some(StopReason::TimedOut),
        (_, Some(IncomingError::Terminated(_))) => None,
        (RetryState::NonRetryableFailure, Some(IncomingError::Application(last)))
            if last.is_non_retryable() =>
        {
            Some(if last.as_cancelled().is_some() {
                StopReason::Cancelled
            } else if last.next_retry_delay().is_some() {
                StopReason::RetryAfterTooLong
            } else if last.type_name() == Some(StopReason::InvalidOptions.as_str()) {
                StopReason::InvalidOptions
            } else {
                StopReason::NonRetryable
            })
        }
        (RetryState::NonRetryableFailure, _) => Some(StopReason::NonRetryable),
        (RetryState::MaximumAttemptsReached, _) => Some(StopReason::MaximumAttempts),
        (RetryState::Timeout, _) => Some(StopReason::Expired),
        _ => None,
    }
}
