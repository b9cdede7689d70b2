//! Failures below gRPC.

use std::io;
use std::sync::Arc;

use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::io::DuplexStream;
use tonic::Code;
use tonic::transport::Endpoint;
use tonic_health::pb::health_client::HealthClient;
use tower::ServiceBuilder;

use crate::client::{DOWN, check, config, layer, request, start};
use crate::server::Server;
use crate::server::Step::{Disconnect, GoAway, Refuse};
use crate::support::Flaky;

#[tokio::test(start_paused = true)]
async fn a_lost_connection_is_unavailable() {
    let (server, channel) = start(&config(json!({})), &[Disconnect, GoAway]);
    assert_eq!(check(&channel).await, Code::Ok);
    assert_eq!(server.headers("grpc-previous-rpc-attempts"), ["-", "1", "2"]);

    let (server, channel) = start(&json!({}), &[Disconnect]);
    assert_eq!((check(&channel).await, server.attempts()), (Code::Unavailable, 1));
}

#[tokio::test(start_paused = true)]
async fn a_failed_connect_is_an_attempt() {
    let connects = Arc::new(Flaky::new(0));
    let counter = connects.clone();
    let refuse = tower::service_fn(move |_| {
        counter.hit().unwrap();
        async { Err::<TokioIo<DuplexStream>, _>(io::Error::from(io::ErrorKind::ConnectionRefused)) }
    });
    let channel = Endpoint::from_static("http://127.0.0.1").connect_with_connector_lazy(refuse);
    assert_eq!(check(&layer(&config(json!({}))).layer(channel)).await, Code::Unavailable);
    assert_eq!(connects.attempts(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_refused_stream_is_sent_again_once_without_counting() {
    let (server, channel) = start(&config(json!({})), &[Refuse; 3]);
    assert_eq!(check(&channel).await, Code::Ok);
    assert_eq!(server.headers("grpc-previous-rpc-attempts"), ["-", "-", "1", "2"]);
    assert_eq!(server.gaps()[0], 0);
}

#[tokio::test(start_paused = true)]
async fn each_attempt_waits_for_the_layers_below() {
    let server = Server::new(&[DOWN, Refuse]);
    // `concurrency_limit` panics if it is called without `poll_ready`.
    let stack = ServiceBuilder::new().layer(layer(&config(json!({})))).concurrency_limit(1);
    let client = HealthClient::new(stack.service(server.channel()));
    let calls = [client.clone(), client]
        .map(|mut client| tokio::spawn(async move { client.check(request()).await }));
    for call in calls {
        call.await.unwrap().unwrap();
    }
    assert_eq!(server.attempts(), 4);
}
