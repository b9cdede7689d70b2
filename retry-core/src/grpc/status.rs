//! The status of an attempt, as gRPC's own clients would give it.

use std::error::Error;
use std::io;

use h2::Reason;
use http::{HeaderMap, Response, StatusCode};
use tonic::metadata::MetadataMap;
use tonic::{Code, ConnectError, Status};
use tower::BoxError;

use crate::error::Aborted;
use crate::failure::{ApplicationFailure, Facts, Failure, Severity};
use crate::policy::StopReason;
use crate::protocol::connection::chain;

/// The code in headers or trailers.
pub(super) fn code_in(headers: &HeaderMap) -> Option<Code> {
    headers.get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()))
}

/// The status of a response that failed before it began: one that has only trailers, or a
/// gateway's answer in plain HTTP.
pub(super) fn of_response<B>(response: &Response<B>) -> Option<Status> {
    let (http, headers) = (response.status(), response.headers());
    if let Some(status) = Status::from_header_map(headers) {
        return (status.code() != Code::Ok).then_some(status);
    }
    // gRPC's `http-grpc-status-mapping.md`. The text is tonic's, which `protocol::tonic` reads.
    let code = match http.as_u16() {
        _ if http == StatusCode::OK => return None,
        400 => Code::Internal,
        401 => Code::Unauthenticated,
        403 => Code::PermissionDenied,
        404 => Code::Unimplemented,
        429 | 502..=504 => Code::Unavailable,
        _ => Code::Unknown,
    };
    let message = format!("mapped from HTTP status code {}", http.as_u16());
    Some(Status::with_metadata(code, message, MetadataMap::from_headers(headers.clone())))
}

/// What a server's status means to the policy.
pub(super) fn to_failure(status: &Status) -> ApplicationFailure {
    let mut flags = Facts::of(status).flags;
    // This `CANCELLED` came from the server, so a config may list it as retryable.
    if flags.severity == Severity::Cancelled {
        let can_be_listed = status.can_be_overruled();
        flags.severity =
            if can_be_listed { Severity::FinalByDefault } else { Severity::NonRetryable };
    }
    ApplicationFailure::with_flags(status.failure_type(), status.message(), flags)
}

/// A lost connection is `Unavailable` in gRPC, and that is the code that configs list. tonic calls
/// it `Unknown`, `Internal` or `Cancelled`.
pub(super) fn of_error(error: BoxError) -> Status {
    let causes = || chain(Some(&*error));
    let has_code = causes().any(|cause| cause.is::<Status>() || cause.is::<ConnectError>());
    let is_lost = causes().any(|cause| {
        cause.is::<io::Error>()
            || cause.downcast_ref().is_some_and(hyper::Error::is_closed)
            || cause.downcast_ref().is_some_and(|it: &h2::Error| it.is_io() || it.is_go_away())
    });
    if has_code || !(is_lost || is_unprocessed(&*error)) {
        return Status::from_error(error);
    }
    let message = causes().last().map(ToString::to_string).unwrap_or_default();
    with_source(Status::unavailable(message), error)
}

/// Whether the server's application cannot have seen the request: it was never written, its stream
/// was refused, or it came after the last stream of a graceful shutdown.
pub(super) fn is_unprocessed(error: &(dyn Error + 'static)) -> bool {
    let was_refused = |error: &h2::Error| {
        let refusal = if error.is_go_away() { Reason::NO_ERROR } else { Reason::REFUSED_STREAM };
        error.is_remote() && error.reason() == Some(refusal)
    };
    chain(Some(error)).any(|cause| {
        cause.downcast_ref().is_some_and(hyper::Error::is_canceled)
            || cause.downcast_ref().is_some_and(was_refused)
    })
}

pub(super) fn of_aborted(aborted: &Aborted) -> Status {
    let code = match aborted.reason() {
        StopReason::TimedOut | StopReason::Expired => Code::DeadlineExceeded,
        StopReason::Cancelled => Code::Cancelled,
        StopReason::InvalidOptions => Code::Internal,
        _ => Code::Unavailable,
    };
    with_source(Status::new(code, aborted.to_string()), aborted.clone().into())
}

pub(super) fn deadline_exceeded() -> Status {
    Status::deadline_exceeded("the call's deadline has passed")
}

fn with_source(mut status: Status, source: BoxError) -> Status {
    status.set_source(source.into());
    status
}
