use std::time::Duration;

use http::StatusCode;
use method_retry::http::is_retryable_status;
use method_retry::{Aborted, Failure};

use crate::error_chain::BoxError;

/// Why a request failed. The variant's name is its failure type, for `do_not_retry`.
///
/// It holds no URL and nothing of a reply's body: payload URLs are signed, and the server's
/// messages can quote a payload.
///
/// ```
/// use method_retry_conductor::{Client, RequestError, TaskResult};
///
/// /// Whether a stored result is dealt with.
/// async fn send_again(client: &Client, result: &TaskResult) -> bool {
///     match client.update(result).await {
///         Ok(()) => true,
///         // The server has forgotten the task.
///         Err(RequestError::Status { status, .. }) => status == 404,
///         Err(_) => false,
///     }
/// }
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RequestError {
    /// The connection could not be made, or broke. Retried.
    #[error("the connection failed")]
    Connection(#[source] BoxError),
    /// The reply was no success. 408, 425, 429 and 5xx are retried.
    #[error("the reply was {status}")]
    Status {
        /// The reply's status.
        status: StatusCode,
        /// Its `Retry-After` header.
        retry_after: Option<Duration>,
    },
    /// Something answered in the server's place, with a page, a 404 or a redirect. Retried, and
    /// the redirect is not followed.
    #[error("the reply, {status}, is not the server's: check its URL and any gateway before it")]
    Gateway {
        /// The reply's status.
        status: StatusCode,
        /// Its `Retry-After` header.
        retry_after: Option<Duration>,
    },
    /// The server answered 500 because it cannot read the request, and never will.
    #[error("the server cannot read the request; before 3.32 it knows no status CANCELED")]
    Unreadable,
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

/// Keeps reqwest's type out of the chain of causes, where its own verdict would overrule ours.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct ConnectionError(reqwest::Error);

impl RequestError {
    pub(super) fn connection(cause: reqwest::Error) -> Self {
        Self::Connection(ConnectionError(cause.without_url()).into())
    }

    pub(crate) fn is_not_found(&self) -> bool {
        matches!(self, Self::Status { status: StatusCode::NOT_FOUND, .. })
    }

    /// Whether the server may have acted on the request, or be acting on it still.
    pub(super) fn leaves_doubt(&self) -> bool {
        match self {
            Self::Connection(_) | Self::Aborted(_) => true,
            // A gateway that stops waiting for the server answers with one of these.
            Self::Status { status, .. } => status.is_server_error(),
            _ => false,
        }
    }
}

// Written by hand because the status decides whether to retry.
impl Failure for RequestError {
    fn failure_type(&self) -> &str {
        match self {
            Self::Connection(_) => "Connection",
            Self::Status { .. } => "Status",
            Self::Gateway { .. } => "Gateway",
            Self::Unreadable => "Unreadable",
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
            Self::Connection(_) | Self::Gateway { .. } | Self::TokenRefused | Self::Aborted(_) => {
                false
            }
            // Conductor's own `retryable` flag is false for many passing faults, so any 5xx counts.
            Self::Status { status, .. } => {
                !(is_retryable_status(*status) || status.is_server_error())
            }
            _ => true,
        }
    }

    fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Status { retry_after, .. } | Self::Gateway { retry_after, .. } => *retry_after,
            _ => None,
        }
    }

    fn as_error(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self)
    }
}
