//! The layer and its service.

use std::mem;
use std::sync::Arc;
use std::task::{Context, Poll};

use http::{Request, Response};
use tonic::Status;
use tonic::body::Body;
use tower::{Layer, Service};

use super::attempt::Channel;
use super::call::ResponseFuture;
use super::config::ServiceConfig;
use super::status;
use super::throttle::Throttle;

/// The size of the largest message that gRPC servers take by default, with its prefix.
const BUFFER_LIMIT: usize = (4 << 20) + 5;

/// Retries the calls on a tonic `Channel`. A generated client takes the result in its place.
///
/// A call is retried until its response begins or its request outgrows the
/// [buffer](Self::buffer_limit). A [`RetryOptions`](crate::RetryOptions) extension on a request
/// overrides the config for that call.
///
/// ```
/// use method_retry::grpc::{GrpcRetryLayer, ServiceConfig};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let config = ServiceConfig::from_json(r#"{ "methodConfig": [{
///     "name": [{}],
///     "retryPolicy": {
///         "maxAttempts": 4, "initialBackoff": "0.1s", "maxBackoff": "1s", "backoffMultiplier": 2,
///         "retryableStatusCodes": ["UNAVAILABLE"]
///     }
/// }] }"#)?;
/// let channel = tonic::transport::Channel::from_static("http://127.0.0.1:50051").connect_lazy();
/// let channel = GrpcRetryLayer::new(config).layer(channel);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct GrpcRetryLayer {
    config: ServiceConfig,
    buffer_limit: usize,
}

impl GrpcRetryLayer {
    /// Takes a [`ServiceConfig`], or [`RetryOptions`](crate::RetryOptions) for all methods.
    #[must_use]
    pub fn new(config: impl Into<ServiceConfig>) -> Self {
        Self { config: config.into(), buffer_limit: BUFFER_LIMIT }
    }

    /// The most bytes of one request that are kept to send again. By default a message of 4 MiB
    /// fits. Past the limit, a request goes through whole and is not retried.
    #[must_use]
    pub fn buffer_limit(self, bytes: usize) -> Self {
        Self { buffer_limit: bytes, ..self }
    }

    /// Wraps a channel, as tower's `Layer` does. It gets its own `retryThrottling` tokens, which
    /// its clones share.
    pub fn layer<S>(&self, channel: S) -> GrpcRetryService<S> {
        let throttle = self.config.throttling().map(|config| Arc::new(Throttle::new(config)));
        GrpcRetryService { channel, layer: self.clone(), throttle }
    }
}

impl<S> Layer<S> for GrpcRetryLayer {
    type Service = GrpcRetryService<S>;

    fn layer(&self, channel: S) -> Self::Service {
        Self::layer(self, channel)
    }
}

/// The channel that [`GrpcRetryLayer`] makes.
#[derive(Clone, Debug)]
pub struct GrpcRetryService<S> {
    channel: S,
    layer: GrpcRetryLayer,
    throttle: Option<Arc<Throttle>>,
}

impl<S: Channel> Service<Request<Body>> for GrpcRetryService<S> {
    type Response = Response<Body>;
    type Error = Status;
    type Future = ResponseFuture<S>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Status>> {
        self.channel.poll_ready(cx).map_err(|error| status::of_error(error.into()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let method = self.layer.config.method(request.uri().path()).clone();
        let fresh = self.channel.clone();
        let ready = mem::replace(&mut self.channel, fresh);
        ResponseFuture::new(ready, request, method, self.throttle.clone(), self.layer.buffer_limit)
    }
}
