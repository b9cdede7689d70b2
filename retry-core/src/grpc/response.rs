//! A response that has begun. It is never retried, but its deadline and its status still count.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use bytes::Bytes;
use http::{HeaderMap, Response};
use http_body::{Frame, SizeHint};
use tonic::body::Body;
use tonic::{Code, Status};

use super::config::MethodConfig;
use super::status::{code_in, deadline_exceeded};
use super::throttle::Throttle;
use crate::protocol::tonic::server_forbids_retry;
use crate::time::{BoxedSleep, Clock, Sleeper};

/// Tells a channel's throttle how a call of one method ended.
pub(super) struct Tally {
    pub(super) throttle: Arc<Throttle>,
    pub(super) method: Arc<MethodConfig>,
}

impl Tally {
    fn record(&self, trailers: &HeaderMap) {
        let is_forbidden =
            || Status::from_header_map(trailers).is_some_and(|it| server_forbids_retry(&it));
        match code_in(trailers) {
            Some(Code::Ok) => self.throttle.record_success(),
            Some(code) if self.method.lists(code) || is_forbidden() => {
                self.throttle.record_failure();
            }
            _ => {}
        }
    }
}

/// Follows the rest of `response`, if there is a reason to.
pub(super) fn watch(
    response: Response<Body>,
    deadline: Option<Instant>,
    tally: Option<Tally>,
) -> Response<Body> {
    match (code_in(response.headers()), &tally) {
        (Some(Code::Ok), Some(tally)) => tally.record(response.headers()),
        (None, _) if deadline.is_some() || tally.is_some() => {
            let sleep = BoxedSleep::default();
            return response.map(|body| Body::new(Watched { body, deadline, sleep, tally }));
        }
        // The session has been told of a failure in the headers.
        _ => {}
    }
    response
}

struct Watched {
    body: Body,
    deadline: Option<Instant>,
    sleep: BoxedSleep,
    tally: Option<Tally>,
}

impl Watched {
    fn expire(&mut self) -> Status {
        // Dropping the body resets the stream.
        (self.body, self.deadline) = (Body::empty(), None);
        deadline_exceeded()
    }
}

impl http_body::Body for Watched {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let this = self.get_mut();
        // What has arrived is delivered, even to a reader that comes after the deadline.
        let Poll::Ready(frame) = Pin::new(&mut this.body).poll_frame(cx) else {
            let Some(deadline) = &this.deadline else { return Poll::Pending };
            // Once tokio's cooperative budget is spent, the body is pending even if a frame is
            // ready.
            if tokio::task::coop::has_budget_remaining() {
                ready!(Pin::new(&mut this.sleep).poll_until(deadline, cx));
                return Poll::Ready(Some(Err(this.expire())));
            }
            cx.waker().wake_by_ref();
            return Poll::Pending;
        };
        match &frame {
            Some(Ok(frame)) => {
                if let (Some(trailers), Some(tally)) = (frame.trailers_ref(), &this.tally) {
                    tally.record(trailers);
                }
            }
            // A server resets the stream at the deadline.
            Some(Err(_)) if this.deadline.is_some_and(|it| it <= Clock::Runtime.now()) => {
                return Poll::Ready(Some(Err(this.expire())));
            }
            _ => {}
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
