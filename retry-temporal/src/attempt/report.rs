//! What is recorded of an attempt's error.

use std::any::Any;
use std::error::Error;
use std::time::Duration;

use method_retry::{AttemptError, Failure, FailureClass};
use ref_cast::RefCast;
use temporalio_common::RetryPolicy as SdkPolicy;
use temporalio_common::data_converters::RawValue;
use temporalio_common::error::{ApplicationErrorCategory, FailurePayloads};
use temporalio_common::protos::temporal::api::failure::v1 as proto;
use temporalio_sdk::ApplicationFailure;

use super::redact::Converter;
use crate::sdk_error::Application;

pub(super) type Cause = Box<dyn Error + Send + Sync>;

/// All that the server records of an error.
pub(super) struct Report {
    pub(super) class: FailureClass,
    /// The server's list of non-retryable types names the error or one of its causes.
    pub(super) is_listed: bool,
    pub(super) failure_type: Option<String>,
    pub(super) text: Text,
    pub(super) details: Option<FailurePayloads>,
    /// The rest is set only by the SDK's own application failure.
    pub(super) own_delay: Option<Duration>,
    pub(super) category: ApplicationErrorCategory,
    pub(super) cause: Option<proto::Failure>,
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

/// The non-retryable types of the policy that the server follows.
pub(super) fn listed(server: Option<&SdkPolicy>) -> &[String] {
    server.map_or(&[], SdkPolicy::non_retryable_error_types)
}

fn is_listed<E>(failed: &AttemptError<E>, server: Option<&SdkPolicy>) -> bool {
    listed(server).iter().any(|name| !name.is_empty() && failed.is_named(name))
}

impl Report {
    fn new<E>(failed: AttemptError<E>, server: Option<&SdkPolicy>) -> (Self, E) {
        let is_listed = is_listed(&failed, server);
        let message = (failed.message).unwrap_or_else(|| std::any::type_name::<E>().to_owned());
        let report = Self {
            class: failed.class,
            is_listed,
            failure_type: failed.failure_type.filter(|name| !name.is_empty()),
            text: Text::new(message, failed.causes),
            details: failed.details.map(FailurePayloads::from),
            own_delay: None,
            category: ApplicationErrorCategory::default(),
            cause: None,
        };
        (report, failed.error)
    }

    /// Also gives back the error, if it is the SDK's `Own` type or its application failure. Those
    /// say things that a report has no room for, such as "continue as new".
    pub(super) fn of_attempt<E: 'static, Own: From<ApplicationFailure> + 'static>(
        failed: AttemptError<E>,
        server: Option<&SdkPolicy>,
    ) -> (Self, Option<Own>) {
        let (report, error) = Self::new(failed, server);
        let error: Box<dyn Any> = Box::new(error);
        let own = (error.downcast::<Own>().map(|own| *own))
            .or_else(|other| other.downcast::<ApplicationFailure>().map(|it| Own::from(*it)));
        (report, own.ok())
    }

    pub(super) fn of_failure(
        failure: &(impl Failure + ?Sized),
        server: Option<&SdkPolicy>,
    ) -> Self {
        Self::new(AttemptError::describe(failure), server).0
    }

    /// Records the SDK's own `failure` in place of the error that held it, and adds its verdict,
    /// which the annotation's filters may not have seen.
    pub(super) fn with_own(
        self,
        failure: ApplicationFailure,
        server: Option<&SdkPolicy>,
        converter: &Converter,
    ) -> Self {
        use FailureClass::{Cancelled, NonRetryable, Retryable};

        let held = Self::of_failure(Application::ref_cast(&failure), server);
        let class = match (self.class, held.class) {
            (Retryable, class) | (_, class @ (NonRetryable | Cancelled)) | (class, _) => class,
        };
        let failure = converter.redact_application(failure);
        Self {
            class,
            is_listed: self.is_listed || held.is_listed,
            failure_type: held.failure_type,
            text: Text::new(failure.to_string(), Vec::new()),
            details: failure.raw_details().map(|it| RawValue::new(it.to_vec()).into()),
            own_delay: failure.next_retry_delay(),
            category: failure.category(),
            cause: failure.cause().map(|cause| cause.failure().clone()),
        }
    }
}
