//! The layer and its service.

use std::mem;
use std::task::{Context, Poll};

use tower::{Layer, Service};

use super::future::{HedgedResponseFuture, ResponseFuture};
use super::request::RetryRequest;
use crate::error::RetryError;
use crate::failure::{ByFailure, Failure, Inspect};
use crate::hedge::Hedge;
use crate::options::RetryOptions;
use crate::policy::StopReason;

/// Retries the requests of a service. Each attempt waits for `poll_ready`.
///
/// An HTTP request is repeated only if its method is idempotent or it has the [`Idempotent`](super::Idempotent)
/// extension, and a `RetryOptions` extension overrides the policy for it. A response with a
/// retryable status counts as a failure, and the last one is returned when a limit is reached.
/// For a body that is not `Clone`, add [`buffered`](Self::buffered).
///
/// ```
/// use std::time::Duration;
/// use method_retry::{RetryOptions, tower::RetryLayer};
///
/// let options = RetryOptions::builder().initial_interval(Duration::from_millis(100)).build();
/// let stack = tower::ServiceBuilder::new().layer(RetryLayer::new(options));
/// ```
///
/// `H` is `()` unless the layer [hedges](Self::hedge).
#[derive(Clone, Debug)]
pub struct RetryLayer<H = ()> {
    options: RetryOptions,
    hedge: H,
}

impl RetryLayer {
    /// `options` need an `initial_interval`, unless every request brings its own.
    #[must_use]
    pub fn new(options: RetryOptions) -> Self {
        Self { options, hedge: () }
    }
}

impl<H> RetryLayer<H> {
    /// Hedges each attempt of the requests that the layer may repeat. Other requests are sent
    /// once, and `hedge` does not count them. The second copy waits for `poll_ready` too.
    ///
    /// With `None` nothing is hedged, and the layer has the same type as one that hedges.
    #[must_use]
    pub fn hedge(self, hedge: impl Into<Option<Hedge>>) -> RetryLayer<Option<Hedge>> {
        RetryLayer { options: self.options, hedge: hedge.into() }
    }
}

impl<S, H: Clone> Layer<S> for RetryLayer<H> {
    type Service = RetryService<S, H>;

    fn layer(&self, inner: S) -> Self::Service {
        RetryService { inner, options: self.options.clone(), hedge: self.hedge.clone() }
    }
}

/// The service that [`RetryLayer`] makes.
#[derive(Clone, Debug)]
pub struct RetryService<S, H = ()> {
    inner: S,
    options: RetryOptions,
    hedge: H,
}

impl<S: Clone, H> RetryService<S, H> {
    /// Readiness belongs to the instance that was polled, so that one goes with the request.
    #[inline]
    fn take_ready(&mut self) -> S {
        let fresh = self.inner.clone();
        mem::replace(&mut self.inner, fresh)
    }
}

impl<S, R> Service<R> for RetryService<S>
where
    S: Service<R, Error: Failure> + Clone,
    R: RetryRequest<S::Response>,
{
    type Response = S::Response;
    type Error = RetryError<S::Error>;
    type Future = ResponseFuture<S, R, S::Future, S::Response, S::Error>;

    #[inline]
    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.inner.poll_ready(cx).map_err(unavailable)
    }

    #[inline]
    fn call(&mut self, request: R) -> Self::Future {
        ResponseFuture::new(self.take_ready(), request, self.options.clone())
    }
}

impl<S, R> Service<R> for RetryService<S, Option<Hedge>>
where
    S: Service<R, Error: Failure> + Clone,
    R: RetryRequest<S::Response>,
{
    type Response = S::Response;
    type Error = RetryError<S::Error>;
    type Future = HedgedResponseFuture<S, R, S::Future, S::Response, S::Error>;

    #[inline]
    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Self::Error>> {
        self.inner.poll_ready(cx).map_err(unavailable)
    }

    #[inline]
    fn call(&mut self, request: R) -> Self::Future {
        let (options, hedge) = (self.options.clone(), self.hedge.clone());
        HedgedResponseFuture::new(self.take_ready(), request, options, hedge)
    }
}

/// The error of a service that can take no more requests.
fn unavailable<E: Failure>(error: E) -> RetryError<E> {
    RetryError::failed(StopReason::NonRetryable, 0, error, ByFailure::INSPECTOR)
}
