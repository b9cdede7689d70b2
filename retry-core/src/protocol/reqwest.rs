//! [`Failure`] for reqwest's error.

use std::error::Error;
use std::io;

use super::connection::{chain, setup_fault};
use super::http::{StatusError, is_retryable_status};
use crate::error::RetryError;
use crate::failure::{Failure, plain_error, register};

/// Turns a failed response into an error that keeps `Retry-After`, which reqwest's own
/// `error_for_status` drops.
pub trait ResponseExt: Sized {
    /// The response, unless its status is 4xx or 5xx.
    ///
    /// # Errors
    ///
    /// The status, with the server's hint.
    fn error_for_retry(self) -> Result<Self, StatusError>;

    /// The same check, which leaves you the response, so that you can read why it failed.
    ///
    /// ```
    /// # use method_retry::http::ResponseExt;
    /// # async fn text(response: reqwest::Response) -> anyhow::Result<String> {
    /// if let Err(status) = response.error_for_retry_ref() {
    ///     let reason = response.text().await.unwrap_or_default();
    ///     return Err(anyhow::Error::new(status).context(reason));
    /// }
    /// # Ok(response.text().await?)
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// The status, with the server's hint.
    fn error_for_retry_ref(&self) -> Result<&Self, StatusError>;
}

impl ResponseExt for reqwest::Response {
    fn error_for_retry(self) -> Result<Self, StatusError> {
        self.error_for_retry_ref()?;
        Ok(self)
    }

    fn error_for_retry_ref(&self) -> Result<&Self, StatusError> {
        StatusError::check(self.status(), self.headers()).map(|()| self)
    }
}

/// Named by its status code if it has one. Otherwise `Timeout`, `Connect`, `Request` and `Body` are
/// retried, and `Certificate`, `Tls`, `Decode`, `Redirect` and `Builder` are not.
impl Failure for reqwest::Error {
    fn failure_type(&self) -> &str {
        match self.status() {
            Some(status) => code(status.as_u16()),
            None if self.is_timeout() => "Timeout",
            None if is_broken_body(self) => "Body",
            None if self.is_decode() => "Decode",
            None if self.is_redirect() => "Redirect",
            None if self.is_builder() => "Builder",
            None if self.is_connect() => setup_fault(self).unwrap_or("Connect"),
            // In TLS 1.3 a server refuses the client's certificate only after the handshake.
            None => setup_fault(self).filter(|&it| it == "Certificate").unwrap_or("Request"),
        }
    }

    fn is_non_retryable(&self) -> bool {
        match self.status() {
            Some(status) => !is_retryable_status(status),
            None => !matches!(self.failure_type(), "Timeout" | "Connect" | "Request" | "Body"),
        }
    }

    fn can_be_overruled(&self) -> bool {
        true
    }

    plain_error!();
}

/// reqwest reports a body that breaks off as a decode error.
fn is_broken_body(error: &reqwest::Error) -> bool {
    error.is_body()
        || error.is_decode()
            && chain(error.source()).any(|cause| cause.is::<hyper::Error>() || ends_early(cause))
}

/// Where a body ends with its connection, only the decompressor can tell that it was cut short.
fn ends_early(cause: &(dyn Error + 'static)) -> bool {
    cause.downcast_ref::<io::Error>().is_some_and(|cause| {
        // The second is how the decoder of `deflate` says it.
        cause.kind() == io::ErrorKind::UnexpectedEof || cause.to_string() == "unexpected BufError"
    })
}

/// The digits of an error status. `StatusCode::as_str` borrows, and reqwest gives the code by value.
fn code(status: u16) -> &'static str {
    static CODES: std::sync::LazyLock<Vec<String>> =
        std::sync::LazyLock::new(|| (400..600).map(|code: u16| code.to_string()).collect());
    CODES.get(usize::from(status.wrapping_sub(400))).map_or("Status", String::as_str)
}

register!(error_or_context: reqwest::Error);
register!(value: RetryError<reqwest::Error>);
