//! [`Failure`] for tonic's errors, following gRPC's guidance on status codes.

use std::error::Error;
use std::time::Duration;

use http::StatusCode;
use tonic::{Code, ConnectError, Status, TimeoutExpired, transport};
use tonic_types::StatusExt;

use super::connection::{chain, setup_fault};
use super::http::{is_retryable_status, retry_after};
use crate::error::RetryError;
use crate::failure::{Failure, plain_error, register};

const PUSHBACK: &str = "grpc-retry-pushback-ms";

/// How tonic and prost say that a message cannot be encoded or decoded. Only this text tells such
/// an `Internal` from a passing one.
const BAD_MESSAGE: &[&str] = &[
    "Error encoding: ",
    "Error compressing: ",
    "Error decompressing: ",
    "failed to decode Protobuf message",
    "protocol error: received message with",
    "Missing response message.",
];

/// How tonic and gRPC for Go, C++ and Java say that a message is too large. They give it the code
/// of a quota that will refill.
const TOO_LARGE: &[&str] = &[
    "Error decompressing: size limit",
    "Cannot return body with more than 4GB",
    "larger than max (",
    "gRPC message exceeds maximum size",
];

/// Named by its code, unless TLS failed: then it is `Certificate` or `Tls`, and final.
///
/// `Unavailable`, `ResourceExhausted`, `Aborted`, `DeadlineExceeded`, `Internal` and `Unknown` are
/// retried; tonic reports a broken connection as one of the last two. They too are final where the
/// server forbids a retry, or the fault is in the message or the endpoint.
impl Failure for Status {
    fn failure_type(&self) -> &str {
        macro_rules! names {
            ($($code:ident)*) => {
                match self.code() {
                    $(Code::$code => stringify!($code),)*
                }
            };
        }
        if let Some(fault) = transport_fault(self) {
            return fault;
        }
        names! {
            Ok Cancelled Unknown InvalidArgument DeadlineExceeded NotFound AlreadyExists
            PermissionDenied ResourceExhausted FailedPrecondition Aborted OutOfRange Unimplemented
            Internal Unavailable DataLoss Unauthenticated
        }
    }

    fn is_non_retryable(&self) -> bool {
        server_forbids_retry(self) || is_final_by_default(self)
    }

    /// tonic also gives this code to its own timeouts and closed connections, which are not
    /// anyone's wish to stop.
    fn is_cancelled(&self) -> bool {
        self.code() == Code::Cancelled
            && self.source().is_none()
            && self.message() != TimeoutExpired(()).to_string()
    }

    fn retry_after(&self) -> Option<Duration> {
        let retry_info = self.get_details_retry_info().and_then(|info| info.retry_delay);
        // The metadata holds the headers of a gateway's own answer.
        let from_gateway = retry_after(self.metadata().as_ref());
        pushback(self).max(retry_info).max(from_gateway)
    }

    fn can_be_overruled(&self) -> bool {
        !server_forbids_retry(self)
    }

    plain_error!();
}

/// Proposal A6: a pushback that is negative or unreadable asks the client not to retry at all.
pub(crate) fn server_forbids_retry(status: &Status) -> bool {
    status.metadata().contains_key(PUSHBACK) && pushback(status).is_none()
}

/// The wait in a valid pushback, which is one signed 32-bit number that is not negative.
pub(crate) fn pushback(status: &Status) -> Option<Duration> {
    let mut values = status.metadata().get_all(PUSHBACK).iter();
    let (Some(only), None) = (values.next(), values.next()) else { return None };
    let millis: i32 = only.to_str().ok()?.parse().ok()?;
    millis.try_into().ok().map(Duration::from_millis)
}

/// Whether the same call would fail again, whatever the server said about retries.
fn is_final_by_default(status: &Status) -> bool {
    let transient = matches!(
        status.code(),
        Code::Unavailable
            | Code::ResourceExhausted
            | Code::Aborted
            | Code::DeadlineExceeded
            | Code::Internal
            | Code::Unknown
            | Code::Cancelled
    );
    // An error page is no gRPC message either, but its HTTP status says more.
    let bad_answer = gateway_status(status)
        .map_or_else(|| has_bad_message(status), |it| !is_retryable_status(it));
    !transient
        || bad_answer
        || could_not_send(status)
        || transport_fault(status).is_some()
        || has_bad_endpoint(status)
}

/// The status of an answer that was plain HTTP, which tonic gives only in its text.
fn gateway_status(status: &Status) -> Option<StatusCode> {
    let (_, rest) = ["mapped from HTTP status code ", "while receiving response with status: "]
        .iter()
        .find_map(|phrase| status.message().split_once(phrase))?;
    rest.get(..3)?.parse().ok()
}

fn has_bad_message(status: &Status) -> bool {
    let message = status.message();
    match status.code() {
        Code::Internal => BAD_MESSAGE.iter().any(|phrase| message.starts_with(phrase)),
        Code::ResourceExhausted => TOO_LARGE.iter().any(|phrase| message.contains(phrase)),
        _ => false,
    }
}

/// When tonic cannot encode a request, or finds it too large, hyper drops that error and resets the
/// stream. All that is left is that the reset came from this side.
fn could_not_send(status: &Status) -> bool {
    let own_reset = "stream error sent by user: unexpected internal error encountered";
    chain(status.source()).any(|cause| cause.to_string() == own_reset)
}

fn transport_fault(status: &Status) -> Option<&'static str> {
    chain(status.source()).find(|cause| cause.is::<transport::Error>()).and_then(setup_fault)
}

/// Named `Certificate` or `Tls` if TLS failed, and otherwise `Transport`. That is retried unless
/// the endpoint itself is malformed.
impl Failure for transport::Error {
    fn failure_type(&self) -> &'static str {
        setup_fault(self).unwrap_or("Transport")
    }

    fn is_non_retryable(&self) -> bool {
        setup_fault(self).is_some() || has_bad_endpoint(self)
    }

    fn can_be_overruled(&self) -> bool {
        true
    }

    plain_error!();
}

fn has_bad_endpoint(error: &(dyn Error + 'static)) -> bool {
    chain(Some(error)).any(|cause| {
        // tonic tells its kinds apart only in their text.
        cause.is::<transport::Error>() && cause.to_string() != "transport error"
            || cause.is::<ConnectError>() && cause.to_string().starts_with("invalid URL")
    })
}

register!(error_or_context: Status, transport::Error);
register!(value: RetryError<Status>, RetryError<transport::Error>);
