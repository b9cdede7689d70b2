//! The annotated function that most tests run, in process and on the server.

use std::sync::Arc;
use std::time::Duration;

use method_retry::{
    Aborted, Attempt, Failure, FailureClass, RetryOptions, RetryOptionsBuilder, method_retry,
};
use temporalio_sdk::ApplicationFailure;

#[derive(Clone, Debug, thiserror::Error, Failure)]
pub enum PaymentError {
    #[error("busy")]
    Busy,
    #[error("declined")]
    Declined,
    #[error("frozen")]
    Frozen,
    #[error("status {0}")]
    Status(u16),
    #[error("fraud")]
    Fraud,
    #[error("corrupt")]
    #[failure(non_retryable)]
    Corrupt,
    #[error("called off")]
    #[failure(cancelled)]
    CalledOff,
    #[error("slow down")]
    #[failure(retry_after = wait)]
    Throttled { wait: Duration },
    #[error("locked")]
    Locked,
    #[error("cut")]
    Cut(#[from] Aborted),
    #[error("wrapped")]
    Wrapped(#[source] Box<Self>),
    #[error("forgiven")]
    #[failure(retryable)]
    Forgiven(#[source] Box<Self>),
    #[error("native")]
    Native(#[source] Arc<ApplicationFailure>),
    #[error("unreadable")]
    Unreadable(#[source] std::num::ParseIntError),
}

#[method_retry(
    initial_interval_secs = 1,
    maximum_attempts = 2,
    maximum_retry_after_secs = 120,
    do_not_retry = [PaymentError::Declined, "Frozen", PaymentError::Status(code) if *code < 500],
    retry_if = |error| !matches!(error, PaymentError::Fraud),
    classify = |error, number| match (error, number) {
        (PaymentError::Locked, 1) => Some(FailureClass::RetryAfter(secs(3))),
        (PaymentError::Locked, _) => Some(FailureClass::NonRetryable),
        _ => None,
    },
    attempt = attempt,
)]
pub async fn pay(gateway: &(impl Fn(Attempt) -> Reply + Sync)) -> Result<u32, PaymentError> {
    match gateway(attempt) {
        Some(result) => result,
        None => std::future::pending().await,
    }
}

/// `None` never answers.
pub type Reply = Option<Result<u32, PaymentError>>;

/// Stands in where only the annotation of [`pay`] is wanted.
pub fn unreached(_: Attempt) -> Reply {
    unreachable!("reading an annotation must not run the body")
}

pub fn throttled(wait: u64) -> PaymentError {
    PaymentError::Throttled { wait: secs(wait) }
}

/// The SDK's own failure, of the type `Ledger`.
pub fn native(non_retryable: bool, delay: Option<u64>) -> ApplicationFailure {
    let failure = ApplicationFailure::builder("no ledger").type_name("Ledger".to_owned());
    failure.non_retryable(non_retryable).maybe_next_retry_delay(delay.map(secs)).build()
}

pub fn secs(secs: u64) -> Duration {
    Duration::from_secs(secs)
}

/// Overrides with a timeout that no test reaches.
pub fn patient() -> RetryOptionsBuilder {
    RetryOptions::builder().attempt_timeout(secs(600))
}
