//! The layer for HTTP bodies that are not `Clone`.

use std::task::{Context, Poll};

use bytes::Bytes;
use http::Request;
use http_body::Body;
use tower::{BoxError, Layer, Service};

use super::layer::{RetryLayer, RetryService};
use super::replay::ReplayBody;

impl<H> RetryLayer<H> {
    /// Takes requests with any body, such as hyper's or axum's, and keeps up to `limit` bytes of
    /// each to send again. Past the limit, a request goes through whole and is not retried.
    ///
    /// ```
    /// use std::time::Duration;
    /// use method_retry::{RetryOptions, tower::RetryLayer};
    ///
    /// let options = RetryOptions::builder().initial_interval(Duration::from_millis(100)).build();
    /// let stack = tower::ServiceBuilder::new().layer(RetryLayer::new(options).buffered(1 << 20));
    /// ```
    #[must_use]
    pub fn buffered(self, limit: usize) -> BufferedRetryLayer<H> {
        BufferedRetryLayer { retry: self, limit }
    }
}

/// The layer that [`RetryLayer::buffered`] makes. Its inner service receives a [`ReplayBody`].
#[derive(Clone, Debug)]
pub struct BufferedRetryLayer<H = ()> {
    retry: RetryLayer<H>,
    limit: usize,
}

impl<S, H: Clone> Layer<S> for BufferedRetryLayer<H> {
    type Service = BufferedRetryService<S, H>;

    fn layer(&self, inner: S) -> Self::Service {
        BufferedRetryService { retry: self.retry.layer(inner), limit: self.limit }
    }
}

/// The service that [`BufferedRetryLayer`] makes.
#[derive(Clone, Debug)]
pub struct BufferedRetryService<S, H = ()> {
    retry: RetryService<S, H>,
    limit: usize,
}

impl<S, H, B> Service<Request<B>> for BufferedRetryService<S, H>
where
    RetryService<S, H>: Service<Request<ReplayBody>>,
    B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    type Response = <RetryService<S, H> as Service<Request<ReplayBody>>>::Response;
    type Error = <RetryService<S, H> as Service<Request<ReplayBody>>>::Error;
    type Future = <RetryService<S, H> as Service<Request<ReplayBody>>>::Future;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.retry.poll_ready(cx)
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        self.retry.call(request.map(|body| ReplayBody::new(body, self.limit)))
    }
}
