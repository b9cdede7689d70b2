//! A request body that can be sent more than once.

use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use bytes::Bytes;
use http::Request;
use http_body::{Body, SizeHint};
use http_body_util::BodyExt;
use tower::BoxError;

use super::buffer::{Buffer, CUT_OFF, Polled, ReaderId};
use super::tether::Tether;

/// The body that a service under a [`BufferedRetryLayer`](super::BufferedRetryLayer) receives.
///
/// It gives the data and trailers of the request's own body as they arrive, and copies no `Bytes`.
/// It fails if a later attempt takes its place, so that a part is never taken for the whole.
pub struct ReplayBody {
    buffer: Arc<Mutex<Buffer>>,
    id: ReaderId,
    tether: Option<Tether>,
}

impl ReplayBody {
    /// Keeps up to `limit` bytes of `body` for its copies.
    pub(crate) fn new<B>(body: B, limit: usize) -> Self
    where
        B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
    {
        let buffer = Buffer::new(body.map_err(Into::into).boxed_unsync(), limit);
        Self { buffer: Arc::new(Mutex::new(buffer)), id: 0, tether: None }
    }

    /// Another reader from the same place, or `None` if this one is cut off. Any number of them
    /// can read at once. One that falls more than the limit behind another is cut off.
    pub(crate) fn copy(&self) -> Option<Self> {
        let Some(id) = self.lock().copy(self.id) else {
            self.tether.iter().for_each(Tether::cut);
            return None;
        };
        Some(Self { buffer: self.buffer.clone(), id, tether: self.tether.clone() })
    }

    /// Whether this reader can still get the whole body. If so, the others get no new data until
    /// it takes over or is dropped.
    ///
    /// A client may go on sending a failed attempt, which must not overflow the buffer in the wait.
    pub(crate) fn hold(&self) -> bool {
        self.lock().hold(self.id)
    }

    /// Cuts off every other reader.
    pub(crate) fn take_over(&self) {
        self.lock().retain(|id| id == self.id);
    }

    /// Gives this reader and its later copies a new tether.
    pub(crate) fn tether(&mut self) -> Tether {
        self.tether.insert(Tether::default()).clone()
    }

    fn lock(&self) -> MutexGuard<'_, Buffer> {
        self.buffer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The same request with a [copy](ReplayBody::copy) of its body.
pub(crate) fn copy_request(request: &Request<ReplayBody>) -> Option<Request<ReplayBody>> {
    let mut copy = Request::new(request.body().copy()?);
    *copy.method_mut() = request.method().clone();
    *copy.uri_mut() = request.uri().clone();
    *copy.version_mut() = request.version();
    *copy.headers_mut() = request.headers().clone();
    *copy.extensions_mut() = request.extensions().clone();
    Some(copy)
}

impl Body for ReplayBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Polled {
        if self.tether.as_ref().is_some_and(Tether::is_cut) {
            return Poll::Ready(Some(Err(CUT_OFF.into())));
        }
        let polled = self.lock().poll_frame(self.id, cx);
        if let (Poll::Ready(Some(Err(_))), Some(tether)) = (&polled, &self.tether) {
            tether.cut();
        }
        polled
    }

    fn is_end_stream(&self) -> bool {
        self.lock().is_end_stream(self.id)
    }

    fn size_hint(&self) -> SizeHint {
        self.lock().size_hint(self.id)
    }
}

impl Drop for ReplayBody {
    fn drop(&mut self) {
        self.lock().retain(|id| id != self.id);
    }
}

impl fmt::Debug for ReplayBody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplayBody").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use http_body_util::Channel;

    use super::*;

    /// Nine chunks of 100 bytes that arrive one by one.
    fn two_readers(limit: usize) -> [ReplayBody; 2] {
        let (mut sender, body) = Channel::<Bytes>::new(1);
        tokio::spawn(async move {
            for number in 0..9 {
                tokio::time::sleep(Duration::from_millis(1)).await;
                sender.send_data(vec![number; 100].into()).await.unwrap();
            }
        });
        let first = ReplayBody::new(body, limit);
        [first.copy().unwrap(), first]
    }

    async fn is_whole(body: ReplayBody) -> bool {
        let whole: Vec<u8> = (0..9).flat_map(|number| [number; 100]).collect();
        body.collect().await.map(|body| assert_eq!(body.to_bytes(), whole)).is_ok()
    }

    #[tokio::test]
    async fn two_tasks_read_the_whole_body_at_once() {
        for reader in two_readers(900).map(|body| tokio::spawn(is_whole(body))) {
            assert!(reader.await.unwrap());
        }
    }

    #[tokio::test]
    async fn a_reader_that_stops_polling_does_not_stall_the_other() {
        let [first, mut second] = two_readers(900);
        let first = tokio::spawn(is_whole(first));
        tokio::task::yield_now().await;
        _ = Pin::new(&mut second).poll_frame(&mut Context::from_waker(std::task::Waker::noop()));
        assert!(first.await.unwrap());
    }

    #[tokio::test]
    async fn past_the_limit_only_the_reader_behind_fails() {
        let [ahead, behind] = two_readers(899);
        assert!(is_whole(ahead).await);
        assert!(behind.copy().is_none() && !is_whole(behind).await);
    }
}
