//! [`Failure`] for tonic's errors, following gRPC's guidance on status codes.

use std::error::Error as _;
use std::time::Duration;

use tonic::{Code, Status, TimeoutExpired, transport};

use crate::Failure;

/// Named by its code. `Unavailable`, `ResourceExhausted`, `Aborted`, `DeadlineExceeded`, `Internal`
/// and `Unknown` are retried; tonic reports a broken connection as one of the last two.
impl Failure for Status {
    fn failure_type(&self) -> &str {
        macro_rules! names {
            ($($code:ident)*) => {
                match self.code() {
                    $(Code::$code => stringify!($code),)*
                }
            };
        }
        names! {
            Ok Cancelled Unknown InvalidArgument DeadlineExceeded NotFound AlreadyExists
            PermissionDenied ResourceExhausted FailedPrecondition Aborted OutOfRange Unimplemented
            Internal Unavailable DataLoss Unauthenticated
        }
    }

    fn is_non_retryable(&self) -> bool {
        let transient = matches!(
            self.code(),
            Code::Unavailable
                | Code::ResourceExhausted
                | Code::Aborted
                | Code::DeadlineExceeded
                | Code::Internal
                | Code::Unknown
                | Code::Cancelled
        );
        // A negative pushback is the server's way to say "do not retry".
        !transient || pushback(self).is_some_and(i64::is_negative)
    }

    /// tonic also gives this code to its own timeouts and closed connections, which are not
    /// anyone's wish to stop.
    fn is_cancelled(&self) -> bool {
        self.code() == Code::Cancelled
            && self.source().is_none()
            && self.message() != TimeoutExpired(()).to_string()
    }

    fn retry_after(&self) -> Option<Duration> {
        pushback(self)?.try_into().ok().map(Duration::from_millis)
    }

    crate::failure::as_error!();
}

fn pushback(status: &Status) -> Option<i64> {
    let millis = status.metadata().get("grpc-retry-pushback-ms")?;
    millis.to_str().ok()?.parse().ok()
}

/// Named `Transport`. It is retried unless the endpoint itself is malformed.
impl Failure for transport::Error {
    fn failure_type(&self) -> &'static str {
        "Transport"
    }

    fn is_non_retryable(&self) -> bool {
        // tonic tells its kinds apart only in their text.
        self.to_string() != "transport error"
    }

    crate::failure::as_error!();
}

crate::register_failure!(Status, transport::Error);
