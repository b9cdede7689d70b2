//! Why the server gave up, in the words that an in-process call uses.

use method_retry::StopReason;
use temporalio_common::error::{IncomingError, TimeoutType};
use temporalio_sdk::{ActivityExecutionError, ChildWorkflowExecutionError, RetryState};

/// Why Temporal gave up on an activity, or on a local one that went through
/// [`execute_local_activity`](crate::execute_local_activity). `None` if no retry policy decided
/// it, as when a payload cannot be converted.
///
/// # Examples
///
/// ```
/// # use method_retry::StopReason;
/// # use method_retry_temporal::activity_stop_reason;
/// # use temporalio_sdk::ActivityExecutionError;
/// fn advice(error: &ActivityExecutionError) -> &'static str {
///     match activity_stop_reason(error) {
///         Some(StopReason::NonRetryable) => "use another card",
///         _ => "try again later",
///     }
/// }
/// ```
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
///
/// # Examples
///
/// ```
/// # use method_retry::StopReason;
/// # use method_retry_temporal::child_workflow_stop_reason;
/// # use temporalio_sdk::ChildWorkflowExecutionError;
/// fn ran_out_of_time(error: &ChildWorkflowExecutionError) -> bool {
///     let reason = child_workflow_stop_reason(error);
///     matches!(reason, Some(StopReason::Expired | StopReason::TimedOut))
/// }
/// ```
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
        (RetryState::NonRetryableFailure, Some(IncomingError::Timeout(cut)))
            if matches!(cut.timeout_type(), TimeoutType::StartToClose | TimeoutType::Heartbeat) =>
        {
            Some(StopReason::NonRetryable)
        }
        (_, Some(IncomingError::Timeout(_))) => Some(StopReason::TimedOut),
        (_, Some(IncomingError::Terminated(_))) => None,
        (RetryState::NonRetryableFailure, Some(IncomingError::Application(last)))
            if last.is_non_retryable() =>
        {
            Some(if last.as_cancelled().is_some() {
                StopReason::Cancelled
            } else if let Some(delay) = last.next_retry_delay() {
                if delay.is_zero() { StopReason::Expired } else { StopReason::RetryAfterTooLong }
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
