//! Configs and calls that the tests share.

use bytes::Bytes;
use method_retry::grpc::{GrpcRetryLayer, GrpcRetryService, ServiceConfig};
use serde_json::{Value, json};
use tonic::client::Grpc;
use tonic::codegen::tokio_stream::{self, Stream};
use tonic::transport::Channel;
use tonic::{Code, Request, Response, Status};
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};
use tonic_prost::ProstCodec;

use crate::server::{Server, Step};

pub type Retrying = GrpcRetryService<Channel>;

pub const DOWN: Step = Step::Fail(Code::Unavailable);
pub const SERVICE: &str = "grpc.health.v1.Health";

/// Four attempts on `UNAVAILABLE`, with waits that double from 100 ms to 1 s, and `changes`.
pub fn policy(changes: Value) -> Value {
    let policy = json!({
        "maxAttempts": 4,
        "initialBackoff": "0.1s",
        "maxBackoff": "1s",
        "backoffMultiplier": 2,
        "retryableStatusCodes": ["UNAVAILABLE"],
    });
    with(policy, changes)
}

/// One entry for the service, with the [`policy`] and `changes`.
pub fn config(changes: Value) -> Value {
    let entry = json!({ "name": [{ "service": SERVICE }], "retryPolicy": policy(json!({})) });
    json!({ "methodConfig": [with(entry, changes)] })
}

/// The [`config`] with `changes` to its policy.
pub fn retrying(changes: Value) -> Value {
    config(json!({ "retryPolicy": policy(changes) }))
}

/// A `null` removes its key.
pub fn with(mut object: Value, changes: Value) -> Value {
    let (Value::Object(keys), Value::Object(changes)) = (&mut object, changes) else { panic!() };
    keys.extend(changes);
    keys.retain(|_, value| !value.is_null());
    object
}

pub fn layer(config: &Value) -> GrpcRetryLayer {
    GrpcRetryLayer::new(ServiceConfig::from_json(&config.to_string()).unwrap())
}

pub fn start(config: &Value, script: &[Step]) -> (Server, Retrying) {
    let server = Server::new(script);
    let channel = layer(config).layer(server.channel());
    (server, channel)
}

pub fn request() -> Request<HealthCheckRequest> {
    Request::new(HealthCheckRequest { service: "orders".into() })
}

/// A unary call through a generated client.
pub async fn send(
    channel: &Retrying,
    request: Request<HealthCheckRequest>,
) -> Result<Response<HealthCheckResponse>, Status> {
    HealthClient::new(channel.clone()).check(request).await
}

pub async fn check(channel: &Retrying) -> Code {
    code(send(channel, request()).await)
}

pub fn code<T>(result: Result<T, Status>) -> Code {
    result.map_or_else(|status| status.code(), |_| Code::Ok)
}

/// A client stream.
pub async fn upload(
    channel: &Retrying,
    messages: impl Stream<Item = Bytes> + Send + 'static,
) -> Code {
    stream(channel, Request::new(messages)).await
}

pub async fn stream(
    channel: &Retrying,
    request: Request<impl Stream<Item = Bytes> + Send + 'static>,
) -> Code {
    let mut client = Grpc::new(channel.clone());
    client.ready().await.unwrap();
    let path = format!("/{SERVICE}/Check").parse().unwrap();
    code(client.client_streaming(request, path, ProstCodec::<_, ()>::default()).await)
}

/// `count` messages of `size` bytes, each filled with its number.
pub fn messages(count: u8, size: usize) -> impl Stream<Item = Bytes> {
    tokio_stream::iter((0..count).map(move |number| vec![number; size].into()))
}
