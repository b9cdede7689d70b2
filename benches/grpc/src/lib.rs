//! A tonic server that counts the bytes it is sent, and its clients.

#![expect(
    clippy::missing_errors_doc,
    clippy::missing_panics_doc,
    reason = "any fault ends the benchmark"
)]

use std::convert::Infallible;
use std::thread;
use std::time::Duration;

use bytes::Bytes;
use http::uri::PathAndQuery;
use method_retry::grpc::{GrpcRetryLayer, GrpcRetryService, ServiceConfig};
use tokio::runtime::Builder;
use tonic::body::Body;
use tonic::client::GrpcService;
use tonic::codegen::tokio_stream;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Request, Response, Status, Streaming, client, server};
use tonic_prost::ProstCodec;
use tower::{BoxError, service_fn};

/// A megabyte.
pub const MB: usize = 1_000_000;

/// Starts the server on loopback, and connects to it. It has its own thread, and so its own heap.
pub async fn connect() -> Result<Channel, BoxError> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let entered = runtime.enter();
    let incoming = TcpIncoming::bind("127.0.0.1:0".parse()?)?.with_nodelay(Some(true));
    let endpoint = Endpoint::from_shared(format!("http://{}", incoming.local_addr()?))?;
    let sink = service_fn(|request: http::Request<Body>| async {
        let mut grpc = server::Grpc::new(ProstCodec::default());
        Ok::<_, Infallible>(grpc.client_streaming(service_fn(count), request).await)
    });
    drop(entered);
    thread::spawn(move || runtime.block_on(Server::builder().serve_with_incoming(sink, incoming)));
    Ok(endpoint.connect().await?)
}

async fn count(request: Request<Streaming<Bytes>>) -> Result<Response<u64>, Status> {
    let (mut messages, mut total) = (request.into_inner(), 0);
    while let Some(message) = messages.message().await? {
        total += message.len() as u64;
    }
    Ok(Response::new(total))
}

/// A channel, with or without the layer.
pub trait Transport: GrpcService<Body, ResponseBody = Body> {}

impl<S: GrpcService<Body, ResponseBody = Body>> Transport for S {}

/// A client of the server.
pub struct Client<S> {
    grpc: client::Grpc<S>,
    timeout: Option<Duration>,
}

impl<S: Transport> Client<S> {
    /// It sets `timeout` on each request.
    pub fn new(channel: S, timeout: Option<Duration>) -> Self {
        Self { grpc: client::Grpc::new(channel), timeout }
    }

    /// Sends `message` a number of `times` in one call. Once is a unary call.
    pub async fn send(&mut self, message: &Bytes, times: usize) {
        let mut request =
            Request::new(tokio_stream::iter(std::iter::repeat_n(message.clone(), times)));
        if let Some(timeout) = self.timeout {
            request.set_timeout(timeout);
        }
        assert!(self.grpc.ready().await.is_ok());
        let path = PathAndQuery::from_static("/bench.Sink/Send");
        let reply =
            self.grpc.client_streaming(request, path, ProstCodec::<_, u64>::default()).await;
        assert_eq!(reply.unwrap().into_inner(), (message.len() * times) as u64);
    }
}

/// A client with a retry policy and this `timeout` in its service config.
pub fn retrying(
    channel: &Channel,
    timeout: &str,
    is_throttled: bool,
) -> Result<Client<GrpcRetryService<Channel>>, BoxError> {
    let throttling =
        if is_throttled { r#"{ "maxTokens": 10, "tokenRatio": 0.1 }"# } else { "null" };
    let config = ServiceConfig::from_json(&format!(
        r#"{{
            "methodConfig": [{{
                "name": [{{ "service": "bench.Sink" }}],
                "timeout": "{timeout}",
                "retryPolicy": {{
                    "maxAttempts": 5, "initialBackoff": "1s", "maxBackoff": "10s",
                    "backoffMultiplier": 2, "retryableStatusCodes": ["UNAVAILABLE"]
                }}
            }}],
            "retryThrottling": {throttling}
        }}"#
    ))?;
    Ok(Client::new(GrpcRetryLayer::new(config).layer(channel.clone()), None))
}
