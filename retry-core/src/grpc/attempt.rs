//! One attempt of a call.

use std::future::{pending, poll_fn};
use std::mem::take;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, Request, Response};
use tokio::time::timeout_at;
use tonic::body::Body;
use tonic::{Code, Status};
use tower::{BoxError, Service};

use super::response::{Tally, watch};
use super::{status, timeout};
use crate::session::Attempt;
use crate::time::Clock;
use crate::tower::replay::{ReplayBody, copy_request};

const PREVIOUS_ATTEMPTS: HeaderName = HeaderName::from_static("grpc-previous-rpc-attempts");

/// A tonic `Channel`, or a stack of layers around one.
pub trait Channel:
    Service<Request<Body>, Response = Response<Self::Body>, Error: Into<BoxError>, Future: Send>
    + Clone
    + Send
    + 'static
{
    /// The body of its responses.
    type Body: http_body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static;
}

impl<S, B> Channel for S
where
    S: Service<Request<Body>, Response = Response<B>, Error: Into<BoxError>, Future: Send>,
    S: Clone + Send + 'static,
    B: http_body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    type Body = B;
}

/// What an attempt sends.
pub(super) enum Outgoing {
    /// A request that is not buffered.
    Once(Box<Request<Body>>),
    /// A copy of this request, which is itself never read.
    CopyOf(Arc<Request<ReplayBody>>),
}

pub(super) struct Sent {
    pub(super) result: Result<Response<Body>, Status>,
    /// `poll_ready` failed, after which a service must not be used again.
    pub(super) broken: bool,
}

pub(super) struct Sender<S> {
    pub(super) channel: S,
    /// `poll_ready` has reserved room for one request.
    pub(super) is_ready: bool,
    pub(super) is_broken: bool,
    pub(super) attempt: Attempt,
    /// A transparent retry is allowed: it is a first attempt, or a hedged copy of one.
    pub(super) may_resend: bool,
}

impl<S: Channel> Sender<S> {
    /// Runs until the response's headers arrive.
    pub(super) async fn run(mut self, outgoing: Outgoing, tally: Option<Tally>) -> Sent {
        let (cut_at, deadline) = (self.attempt.deadline, self.attempt.soonest_deadline());
        let result = match deadline {
            // The driver enforces only the policy's timeouts, so an earlier outer deadline is
            // enforced here. It is boxed to keep the future small.
            Some(sooner) if deadline != cut_at => {
                let sent = Box::pin(timeout_at(sooner.into(), self.deliver(outgoing))).await;
                sent.unwrap_or_else(|_| Err(status::deadline_exceeded()))
            }
            _ => self.deliver(outgoing).await,
        };
        if !is_late_cancellation(&result, deadline) {
            let result = result.map(|response| watch(response, deadline, tally));
            return Sent { result, broken: self.is_broken };
        }
        if deadline == cut_at {
            // The driver's timer has expired too. Stay pending, so that it reports the timeout.
            return pending().await;
        }
        Sent { result: Err(status::deadline_exceeded()), broken: self.is_broken }
    }

    /// A first attempt that never reached the server's application is sent once more, at once and
    /// uncounted. A6 calls that a transparent retry.
    async fn deliver(&mut self, outgoing: Outgoing) -> Result<Response<Body>, Status> {
        let copy = |original| copy_request(original).map(|request| request.map(Body::new));
        let (mut once, original) = match outgoing {
            Outgoing::Once(request) => (Some(request), None),
            Outgoing::CopyOf(original) => (None, Some(original)),
        };
        let mut may_resend = original.is_some() && self.may_resend;
        loop {
            self.ready().await?;
            let response = self.send(
                (once.take().map(|request| *request).or_else(|| copy(original.as_ref()?)))
                    .ok_or_else(|| {
                        Status::unavailable("the request can no longer be sent again")
                    })?,
            );
            match response.await.map_err(Into::into) {
                Ok(mut response) => {
                    self.write_previous_attempts(response.headers_mut());
                    return Ok(response.map(Body::new));
                }
                Err(error) if take(&mut may_resend) && status::is_unprocessed(&*error) => {}
                Err(error) => return Err(status::of_error(error)),
            }
        }
    }

    async fn ready(&mut self) -> Result<(), Status> {
        if take(&mut self.is_ready) {
            return Ok(());
        }
        let ready = poll_fn(|cx| self.channel.poll_ready(cx).map_err(Into::into)).await;
        self.is_broken = ready.is_err();
        ready.map_err(status::of_error)
    }

    fn send(&mut self, mut request: Request<Body>) -> S::Future {
        if let Some(left) = self.attempt.timeout() {
            timeout::write(request.headers_mut(), left);
        }
        // A proxy may have passed on the count of its own caller.
        request.headers_mut().remove(PREVIOUS_ATTEMPTS);
        self.write_previous_attempts(request.headers_mut());
        self.channel.call(request)
    }

    fn write_previous_attempts(&self, headers: &mut HeaderMap) {
        if let previous @ 1.. = self.attempt.number() - 1 {
            headers.insert(PREVIOUS_ATTEMPTS, previous.into());
        }
    }
}

/// tonic's channel and server both act on `grpc-timeout`, and say `Cancelled`. Whose timer fires
/// first must not change the outcome.
fn is_late_cancellation(
    result: &Result<Response<Body>, Status>,
    deadline: Option<Instant>,
) -> bool {
    let Some(deadline) = deadline else { return false };
    let code = match result {
        Ok(response) => status::code_in(response.headers()),
        Err(status) => Some(status.code()),
    };
    matches!(code, Some(Code::Cancelled | Code::DeadlineExceeded))
        && deadline <= Clock::Runtime.now()
}
