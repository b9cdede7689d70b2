//! Messages that cannot be encoded or decoded, and answers that are not gRPC.

use std::sync::Arc;

use axum::Router;
use http::StatusCode;
use method_retry::{Failure, StopReason, retry};
use tonic::client::Grpc;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Server};
use tonic::{Request, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use super::{check, endpoint, serve};
use crate::socket::listen;
use crate::support::{Flaky, every, secs};

/// Gives every request the same HTTP answer.
async fn answering(
    status: u16,
    header: (&'static str, &'static str),
    body: &'static [u8],
) -> (Channel, Arc<Flaky>) {
    let (requests, (listener, address)) = (Arc::new(Flaky::always()), listen().await);
    let count = requests.clone();
    let router = Router::new().fallback(move |_request: axum::body::Bytes| async move {
        _ = count.hit();
        (StatusCode::from_u16(status).unwrap(), [header], body)
    });
    let server = Server::builder().add_routes(Routes::from(router));
    tokio::spawn(server.serve_with_incoming(TcpIncoming::from(listener)));
    (endpoint(address).connect_lazy(), requests)
}

const GRPC: (&str, &str) = ("content-type", "application/grpc");

#[tokio::test]
async fn a_reply_that_cannot_be_decoded_is_final_and_one_cut_short_is_not() {
    for (reply, header, body, requests) in [
        ("not protobuf", GRPC, &b"\0\0\0\0\x02\xff\xff"[..], 1),
        ("compressed without an encoding", GRPC, b"\x01\0\0\0\x01x", 1),
        ("not gzip", ("grpc-encoding", "gzip"), b"\x01\0\0\0\x0cplain text..", 1),
        ("too large", GRPC, b"\0\x7f\0\0\0", 1),
        ("a success with no message", ("grpc-status", "0"), b"", 1),
        ("cut short", GRPC, b"\0\0\0\0\x02\x08", 5),
        ("cut before it began", GRPC, b"", 5),
    ] {
        let (channel, server) = answering(200, header, body).await;
        let client =
            HealthClient::new(channel).accept_compressed(tonic::codec::CompressionEncoding::Gzip);
        let call = || async { client.clone().check(HealthCheckRequest::default()).await };
        let error = retry(&every(1).maximum_attempts(5).build(), call).await.unwrap_err();
        assert_eq!(server.attempts(), requests, "{reply}: {error:?}");
    }
}

#[tokio::test]
async fn an_answer_in_plain_http_is_judged_by_its_status() {
    let html = ("content-type", "text/html");
    for (status, requests) in [(302, 1), (400, 1), (404, 1), (413, 1), (429, 5), (500, 5), (503, 5)]
    {
        for body in [&b""[..], b"<html>an error page</html>"] {
            let (channel, server) = answering(status, html, body).await;
            let error = check(channel).await.unwrap_err();
            assert_eq!(server.attempts(), requests, "{status}: {error:?}");
        }
    }
    let (channel, server) = answering(200, html, b"<html>sign in</html>").await;
    check(channel).await.unwrap_err();
    assert_eq!(server.attempts(), 1);

    let (channel, _) = answering(429, ("retry-after", "7200"), b"slow down").await;
    let error = check(channel).detailed().await.unwrap_err();
    assert_eq!(error.last_error().unwrap().retry_after(), Some(secs(7200)));
}

#[tokio::test]
async fn a_request_that_the_server_finds_too_large_is_sent_once() {
    for message in [
        "grpc: received message larger than max (5242880 vs. 4194304)",
        "gRPC message exceeds maximum size 4194304: 5242880",
        "Error decompressing: size limit, of 9 bytes, exceeded while decompressing message",
    ] {
        let (endpoint, server) = serve(Some(Status::resource_exhausted(message))).await;
        check(endpoint.connect_lazy()).await.unwrap_err();
        assert_eq!(server.attempts(), 1, "{message}");
    }
}

#[tokio::test]
async fn a_request_over_the_limit_of_the_client_is_final() {
    let (endpoint, server) = serve(None).await;
    let client = HealthClient::new(endpoint.connect_lazy()).max_encoding_message_size(4);
    let request = HealthCheckRequest { service: "a long name".into() };
    let call = || async { client.clone().check(request.clone()).await };
    let error = retry(&every(1).maximum_attempts(5).build(), call).await.unwrap_err();
    assert_eq!((error.reason(), error.attempts()), (StopReason::NonRetryable, 1), "{error:?}");
    assert_eq!(server.attempts(), 0);
}

struct CannotEncode;

impl Codec for CannotEncode {
    type Encode = ();
    type Decode = ();
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for CannotEncode {
    type Item = ();
    type Error = Status;

    fn encode(&mut self, (): (), _: &mut EncodeBuf<'_>) -> Result<(), Status> {
        Err(Status::internal("a key is not text"))
    }
}

impl Decoder for CannotEncode {
    type Item = ();
    type Error = Status;

    fn decode(&mut self, _: &mut DecodeBuf<'_>) -> Result<Option<()>, Status> {
        Ok(Some(()))
    }
}

#[tokio::test]
async fn a_request_that_cannot_be_encoded_is_final() {
    let (endpoint, server) = serve(None).await;
    let call = || async {
        let mut client = Grpc::new(endpoint.connect_lazy());
        client.ready().await.unwrap();
        let path = "/grpc.health.v1.Health/Check".parse().unwrap();
        client.unary(Request::new(()), path, CannotEncode).await
    };
    let error = retry(&every(1).maximum_attempts(5).build(), call).await.unwrap_err();
    assert_eq!((error.reason(), error.attempts()), (StopReason::NonRetryable, 1), "{error:?}");
    assert_eq!(server.attempts(), 0);
}
