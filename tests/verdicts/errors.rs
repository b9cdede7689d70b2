//! Errors that several subjects use.

use std::error::Error;
use std::num::ParseIntError;
use std::time::Duration;

use method_retry::{Failure, RetryError, RetryOptions, RetryOptionsBuilder, register_failure};

use crate::support::ApiError::{self, Busy};

pub type BoxError = Box<dyn Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
#[error("wrapped")]
pub struct Wrapper<E: Error + 'static>(#[source] pub E);

pub fn db(code: u32) -> ApiError {
    ApiError::Db { code, table: "users".into() }
}

pub fn parse_error() -> ParseIntError {
    "x".parse::<u8>().unwrap_err()
}

#[derive(Debug, thiserror::Error, Failure)]
pub enum Outer {
    #[error(transparent)]
    #[failure(transparent)]
    Api(ApiError),
    #[error(transparent)]
    #[failure(transparent)]
    Other { inner: anyhow::Error },
    #[error("limited")]
    #[failure(rename = "rate-limited", retry_after = wait)]
    Limited { wait: Option<Duration> },
    #[error("caused")]
    Caused(#[source] ApiError),
    #[error("worth another try")]
    #[failure(retryable)]
    Passing(#[source] ApiError),
}

#[derive(Debug, thiserror::Error)]
#[error("by hand")]
pub struct ByHand;

impl Failure for ByHand {
    fn failure_type(&self) -> &'static str {
        "ByHand"
    }
}

register_failure!(ByHand);

pub fn inner(error: ApiError, options: RetryOptionsBuilder) -> RetryError<ApiError> {
    method_retry::retry_blocking(&options.build(), move || Err::<(), _>(error.clone())).unwrap_err()
}

pub fn invalid() -> RetryError<ApiError> {
    inner(Busy, RetryOptions::builder())
}

#[derive(Debug, thiserror::Error, Failure)]
#[error("fatal")]
#[failure(non_retryable)]
pub struct Fatal;
