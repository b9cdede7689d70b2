use std::time::Duration;

use http::StatusCode;
use method_retry::http::is_retryable_status;
use method_retry::{Aborted, Failure};

use crate::BoxError;

/// Why a request failed. The variant's name is its failure type, for `do_not_retry`.
///
/// It holds no URL and nothing of a reply's body: payload URLs are signed, and the server's
/// messages can quote a payload.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RequestError {
    /// The connection could not be made, or broke. Retried.
    #[error("the connection failed")]
    Connection(#[source] BoxError),
    /// The reply was no success. 408, 429 and 5xx are retried, and a redirect is not followed.
    #[error("the reply was {status}")]
    Status {
        /// The reply's status.
        status: StatusCode,
        /// Its `Retry-After` header.
        retry_after: Option<Duration>,
    },
    /// The server would not exchange the key and secret for a token.
    #[error("the server refused the key and secret with {0}")]
    CredentialsRefused(StatusCode),
    /// The server called a token expired or invalid just after it was renewed. Retried.
    #[error("the server refused a fresh token")]
    TokenRefused,
    /// The reply was longer than [`max_reply_size`](crate::ClientBuilder::max_reply_size).
    #[error("the reply is larger than max_reply_size, {limit} bytes")]
    ReplyTooLarge {
        /// The limit, in bytes.
        limit: usize,
    },
    /// The reply was not what the protocol has in that place.
    #[error("the reply is not {expected}")]
    InvalidReply {
        /// What it should have been.
        expected: &'static str,
    },
    /// The output was longer than [`max_output_size`](crate::ClientBuilder::max_output_size).
    #[error("the output is {size} bytes, more than max_output_size, {limit} bytes")]
    OutputTooLarge {
        /// The length of its JSON, in bytes.
        size: usize,
        /// The limit, in bytes.
        limit: usize,
    },
    /// The server gave no location for an external payload.
    #[error("the server has no external payload storage")]
    NoStorage,
    /// A task type or id cannot be part of a URL.
    #[error("the name is empty, `.`, `..` or too long for a URL")]
    InvalidName,
    /// The last attempt ran out of time.
    #[error(transparent)]
    Aborted(#[from] Aborted),
}

impl RequestError {
    pub(super) fn connection(cause: impl Into<BoxError>) -> Self {
        Self::Connection(cause.into())
    }

    pub(crate) fn is_not_found(&self) -> bool {
        matches!(self, Self::Status { status: StatusCode::NOT_FOUND, .. })
    }
}

// Written by hand because the status decides whether to retry.
impl Failure for RequestError {
    fn failure_type(&self) -> &str {
        match self {
            Self::Connection(_) => "Connection",
            Self::Status { .. } => "Status",
            Self::CredentialsRefused(_) => "CredentialsRefused",
            Self::TokenRefused => "TokenRefused",
            Self::ReplyTooLarge { .. } => "ReplyTooLarge",
            Self::InvalidReply { .. } => "InvalidReply",
            Self::OutputTooLarge { .. } => "OutputTooLarge",
            Self::NoStorage => "NoStorage",
            Self::InvalidName => "InvalidName",
            Self::Aborted(_) => "Aborted",
        }
    }

    fn is_non_retryable(&self) -> bool {
        match self {
            Self::Connection(_) | Self::TokenRefused | Self::Aborted(_) => false,
            // Conductor's own `retryable` flag is false for many passing faults, so any 5xx counts.
            Self::Status { status, .. } => {
                !(is_retryable_status(*status) || status.is_server_error())
            }
            _ => true,
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Status { retry_after, .. } => *retry_after,
            _ => None,
        }
    }

    fn as_error(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self)
    }
}
