//! HTTP statuses and `Retry-After`, following RFC 9110.

use std::error::Error;
use std::fmt;
use std::time::{Duration, SystemTime};

use http::header::{DATE, RETRY_AFTER};
use http::{HeaderMap, StatusCode};

#[cfg(feature = "reqwest")]
pub use super::reqwest::ResponseExt;
use crate::error::RetryError;
use crate::failure::{Carrier, Facts, Failure, Flags, plain_error, register};
use crate::time::calendar_time;

/// Whether the same request may succeed later: 408, 425, 429, and every 5xx but those that
/// describe the request or the server's set-up (501, 505, 506, 508, 510 and 511).
#[must_use]
pub fn is_retryable_status(status: StatusCode) -> bool {
    match status.as_u16() {
        408 | 425 | 429 => true,
        501 | 505 | 506 | 508 | 510 | 511 => false,
        _ => status.is_server_error(),
    }
}

/// The wait that a `Retry-After` header asks for, or `None` if it is absent or malformed.
///
/// Seconds may have decimals. A date is measured from the response's own `Date`, so that the two
/// clocks need not agree. If the header is repeated, the longest wait counts.
#[must_use]
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let hints = headers.get_all(RETRY_AFTER).iter().filter_map(|hint| hint.to_str().ok());
    let wait = |hint: &str| match date(hint) {
        Some(until) => {
            let sent = headers.get(DATE).and_then(|sent| date(sent.to_str().ok()?));
            Some(until.duration_since(sent.unwrap_or_else(calendar_time)).unwrap_or_default())
        }
        // A proxy may have joined repeated headers into one.
        None => hint.split(", ").try_fold(Duration::ZERO, |most, it| Some(seconds(it)?.max(most))),
    };
    hints.filter_map(wait).max()
}

fn date(text: &str) -> Option<SystemTime> {
    httpdate::parse_http_date(text).ok()
}

fn seconds(text: &str) -> Option<Duration> {
    let text = text.trim();
    if !text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return None;
    }
    Some(Duration::try_from_secs_f64(text.parse().ok()?).unwrap_or(Duration::from_secs(u64::MAX)))
}

/// A 4xx or 5xx response, with its `Retry-After`. Its failure type is the code, such as `"404"`.
///
/// It holds no URL and no body, so it is safe to log.
///
/// ```
/// use method_retry::{FailureClass, http::StatusError};
///
/// let error = StatusError::check(http::StatusCode::NOT_FOUND, &http::HeaderMap::new()).unwrap_err();
/// assert_eq!(FailureClass::of(&error), FailureClass::NonRetryable);
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct StatusError {
    /// The response's status.
    pub status: StatusCode,
    /// The wait that the response asked for.
    pub retry_after: Option<Duration>,
    source: Box<Carrier>,
}

impl StatusError {
    /// Checks a response from any HTTP client.
    ///
    /// # Errors
    ///
    /// If the status is 4xx or 5xx.
    #[inline]
    pub fn check(status: StatusCode, headers: &HeaderMap) -> Result<(), Self> {
        if status.is_client_error() || status.is_server_error() {
            return Err(Self::new(status, retry_after(headers)));
        }
        Ok(())
    }

    fn new(status: StatusCode, retry_after: Option<Duration>) -> Self {
        let source = Box::new(Carrier::named(status.as_str(), Flags::default()));
        let mut error = Self { status, retry_after, source };
        error.source.flags = Facts::of(&error).flags;
        error
    }
}

impl fmt::Debug for StatusError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("StatusError");
        out.field("status", &self.status).field("retry_after", &self.retry_after);
        out.finish_non_exhaustive()
    }
}

impl fmt::Display for StatusError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HTTP status {}", self.status)
    }
}

impl Error for StatusError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&*self.source)
    }
}

impl Failure for StatusError {
    fn failure_type(&self) -> &str {
        self.status.as_str()
    }

    fn is_non_retryable(&self) -> bool {
        // RFC 9110, section 15.5.14: a hint on a 413 says that the condition is temporary.
        let temporary = self.status == StatusCode::PAYLOAD_TOO_LARGE && self.retry_after.is_some();
        !(temporary || is_retryable_status(self.status))
    }

    fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }

    fn can_be_overruled(&self) -> bool {
        true
    }

    /// The fields are public, so its source may be out of date.
    fn hides_causes(&self) -> bool {
        true
    }

    plain_error!();
}

register!(error_or_context: StatusError);
register!(value: RetryError<StatusError>);
