//! The annotated function that most tests run, in process and on the server.

use std::time::Duration;

use method_retry::{Attempt, Failure, RetryOptions, RetryOptionsBuilder, method_retry};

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
}

#[method_retry(
    initial_interval_secs = 1,
    maximum_attempts = 2,
    maximum_retry_after_secs = 120,
    do_not_retry = [PaymentError::Declined, "Frozen", PaymentError::Status(code) if *code < 500],
    retry_if = |error| !matches!(error, PaymentError::Fraud),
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

pub fn secs(secs: u64) -> Duration {
    Duration::from_secs(secs)
}

/// Overrides with a timeout that no test reaches.
pub fn patient() -> RetryOptionsBuilder {
    RetryOptions::builder().attempt_timeout(secs(600))
}
