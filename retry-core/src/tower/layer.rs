//! The layer and its service.

use std::mem;
use std::task::{Context, Poll};

use tower::{Layer, Service};

use super::exchange::{self, ResponseFuture};
use super::request::RetryRequest;
use crate::error::RetryError;
use crate::failure::Failure;
use crate::hedge::Hedge;
use crate::options::RetryOptions;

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
#[derive(Clone, Debug)]
pub struct RetryLayer {
    options: RetryOptions,
    hedge: Option<Hedge>,
}

impl RetryLayer {
    /// `options` need an `initial_interval`, unless every request brings its own.
    #[must_use]
    pub fn new(options: RetryOptions) -> Self {
        Self { options, hedge: None }
    }

    /// Hedges each attempt of the requests that the layer may repeat. Other requests are sent
    /// once, and `hedge` does not count them. The second copy waits for `poll_ready` too.
    #[must_use]
    pub fn hedge(self, hedge: Hedge) -> Self {
        Self { hedge: Some(hedge), ..self }
    }
}

impl<S> Layer<S> for RetryLayer {
    type Service = RetryService<S>;

    fn layer(&self, inner: S) -> RetryService<S> {
        let options = self.options.clone();
        RetryService { inner, options, hedge: self.hedge.clone() }
    }
}

/// The service that [`RetryLayer`] makes.
#[derive(Clone, Debug)]
pub struct RetryService<S> {
    inner: S,
    options: RetryOptions,
    hedge: Option<Hedge>,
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
        self.inner.poll_ready(cx).map_err(exchange::unavailable)
    }

    #[inline]
    fn call(&mut self, request: R) -> Self::Future {
        // Readiness belongs to the instance that was polled, so that one goes with the request.
        let fresh = self.inner.clone();
        let ready = mem::replace(&mut self.inner, fresh);
        ResponseFuture::new(ready, request, self.options.clone(), self.hedge.as_ref())
    }
}
