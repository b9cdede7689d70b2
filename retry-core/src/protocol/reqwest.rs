//! [`Failure`] for reqwest's error.

use std::error::Error;

use super::http::{StatusError, is_retryable_status};
use crate::Failure;
use crate::failure::chain;

/// Turns a failed response into an error that keeps `Retry-After`, which reqwest's own
/// `error_for_status` drops.
pub trait ResponseExt: Sized {
    /// The response, unless its status is 4xx or 5xx.
    ///
    /// # Errors
    ///
    /// The status, with the server's hint.
    fn error_for_retry(self) -> Result<Self, StatusError>;
}

impl ResponseExt for reqwest::Response {
    fn error_for_retry(self) -> Result<Self, StatusError> {
        StatusError::check(self.status(), self.headers()).map(|()| self)
    }
}

/// Named by its status code, or else `Timeout`, `Connect`, `Body`, `Decode`, `Redirect`, `Builder`
/// or `Request`. `Decode`, `Redirect` and `Builder` are not retried.
impl Failure for reqwest::Error {
    fn failure_type(&self) -> &str {
        match self.status() {
            Some(status) => code(status.as_u16()),
            None if self.is_timeout() => "Timeout",
            None if self.is_connect() => "Connect",
            None if is_broken_body(self) => "Body",
            None if self.is_decode() => "Decode",
            None if self.is_redirect() => "Redirect",
            None if self.is_builder() => "Builder",
            None => "Request",
        }
    }

    fn is_non_retryable(&self) -> bool {
        match self.status() {
            Some(status) => !is_retryable_status(status),
            None => matches!(self.failure_type(), "Decode" | "Redirect" | "Builder"),
        }
    }

    crate::failure::as_error!();
}

/// reqwest reports a connection that breaks during the body as a decode error.
fn is_broken_body(error: &reqwest::Error) -> bool {
    error.is_body()
        || error.is_decode() && chain(error.source()).any(<dyn Error>::is::<hyper::Error>)
}

/// The digits of an error status. `StatusCode::as_str` borrows, and reqwest gives the code by value.
fn code(status: u16) -> &'static str {
    static CODES: std::sync::LazyLock<Vec<String>> =
        std::sync::LazyLock::new(|| (400..600).map(|code: u16| code.to_string()).collect());
    CODES.get(usize::from(status.wrapping_sub(400))).map_or("Status", String::as_str)
}

crate::register_failure!(reqwest::Error);
