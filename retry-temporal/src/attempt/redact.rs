//! Takes the credentials out of the URLs in the SDK's own errors, which are stored as they are.

use std::error::Error;

use method_retry::AttemptError;
use temporalio_common::data_converters::{
    DefaultFailureConverter, FailureConverter, PayloadConverter, SerializationContextData,
};
use temporalio_common::error::{IncomingError, OutgoingError};
use temporalio_common::protos::temporal::api::failure::v1::Failure;
use temporalio_sdk::{
    ActivityExecutionError, ApplicationFailure, ChildWorkflowExecutionError, OutgoingWorkflowError,
};

/// How the worker converts a failure's details.
pub(super) struct Converter {
    pub(super) payloads: PayloadConverter,
    pub(super) context: SerializationContextData,
}

impl Converter {
    /// The same error with clean text. The SDK's errors cannot be changed, only encoded and decoded.
    fn redact(&self, error: OutgoingWorkflowError) -> IncomingError {
        let (Self { payloads, context }, converter) = (self, DefaultFailureConverter::default());
        let mut failure = converter.to_failure(OutgoingError::Workflow(error), payloads, context);
        redact_chain(&mut failure);
        converter.to_error(failure, payloads, context).expect("the default converter never fails")
    }

    pub(super) fn redact_application(&self, failure: ApplicationFailure) -> ApplicationFailure {
        match self.redact(failure.into()) {
            IncomingError::Application(failure) => failure,
            other => ApplicationFailure::new(other),
        }
    }

    /// Redacts the failure of an activity or a child, which may not have come through this crate.
    pub(super) fn redact_outcome(&self, error: OutgoingWorkflowError) -> OutgoingWorkflowError {
        let has_cause = match &error {
            OutgoingWorkflowError::ActivityExecution(it) => it.reason().is_some(),
            OutgoingWorkflowError::ChildWorkflowExecution(it) => it.reason().is_some(),
            _ => false,
        };
        if !has_cause {
            return error;
        }
        match self.redact(error) {
            IncomingError::Activity(it) => ActivityExecutionError::Failed(it).into(),
            IncomingError::ChildWorkflowExecution(it) => {
                ChildWorkflowExecutionError::Failed(Box::new(it)).into()
            }
            other => ApplicationFailure::new(other).into(),
        }
    }
}

fn redact_chain(failure: &mut Failure) {
    let mut next = Some(failure);
    while let Some(failure) = next {
        for text in [&mut failure.message, &mut failure.stack_trace] {
            let error = Box::<dyn Error>::from(text.as_str());
            *text = AttemptError::describe(&error).message.unwrap_or_default();
        }
        next = failure.cause.as_deref_mut();
    }
}
