//! gRPC failures, against a real tonic server on loopback.

#![cfg(feature = "tonic")]

mod support;

use std::sync::Arc;

use method_retry::{Failure, FailureClass, StopReason, method_retry};
use support::{Flaky, every, ms, secs};
use tokio::net::TcpListener;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Code, Request, Response, Status};
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

/// Fails its first call with the status, or with `None` hangs in it.
struct FailsOnce(Arc<Flaky>, Option<Status>);

#[tonic::async_trait]
impl Health for FailsOnce {
    type WatchStream = tonic::codegen::BoxStream<HealthCheckResponse>;

    async fn check(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match (self.0.hit(), &self.1) {
            (Ok(_), _) => Ok(Response::new(HealthCheckResponse::default())),
            (Err(_), Some(status)) => Err(status.clone()),
            (Err(_), None) => std::future::pending().await,
        }
    }

    async fn watch(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        Err(Status::unimplemented("watch"))
    }
}

async fn listen() -> (TcpListener, Endpoint) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
    (listener, endpoint)
}

async fn serve(first: Option<Status>) -> (Endpoint, Arc<Flaky>) {
    let (flaky, (listener, endpoint)) = (Arc::new(Flaky::new(1)), listen().await);
    let server = Server::builder().add_service(HealthServer::new(FailsOnce(flaky.clone(), first)));
    tokio::spawn(server.serve_with_incoming(TcpIncoming::from(listener)));
    (endpoint, flaky)
}

#[method_retry(initial_interval_ms = 1, maximum_attempts = 5)]
async fn check(channel: Channel) -> Result<(), Status> {
    HealthClient::new(channel).check(HealthCheckRequest::default()).await.map(drop)
}

fn pushback(millis: &str) -> Status {
    let mut status = Status::resource_exhausted("slow down");
    status.metadata_mut().insert("grpc-retry-pushback-ms", millis.parse().unwrap());
    status
}

#[tokio::test]
async fn only_transient_codes_are_retried() {
    use Code::{
        Aborted, Cancelled, DeadlineExceeded, Internal, ResourceExhausted, Unavailable, Unknown,
    };

    for code in (1..=16).map(Code::from) {
        let (endpoint, _) = serve(Some(Status::new(code, "no"))).await;
        let result = check(endpoint.connect_lazy()).detailed().await;
        let expected = match code {
            Aborted | DeadlineExceeded | Internal | ResourceExhausted | Unavailable | Unknown => {
                Ok(())
            }
            Cancelled => Err(StopReason::Cancelled),
            _ => Err(StopReason::NonRetryable),
        };
        assert_eq!(result.map_err(|error| error.reason()), expected, "{code:?}");
        assert_eq!(Status::new(code, "").failure_type(), format!("{code:?}"));
    }
}

#[tokio::test]
async fn pushback_is_a_hint() {
    let (endpoint, server) = serve(Some(pushback("200"))).await;
    check(endpoint.connect_lazy()).await.unwrap();
    assert!(server.waits()[0] >= 200);
    assert_eq!(FailureClass::of(&pushback("2000")), FailureClass::RetryAfter(secs(2)));
    assert_eq!(FailureClass::of(&pushback("-1")), FailureClass::NonRetryable);
    assert_eq!(FailureClass::of(&pushback("soon")), FailureClass::Retryable);
}

#[tokio::test]
async fn a_hung_call_is_retried_after_either_kind_of_timeout() {
    let (endpoint, server) = serve(None).await;
    let cut = every(1).attempt_timeout(ms(300)).build();
    check(endpoint.connect_lazy()).with_options(&cut).await.unwrap();
    assert!(server.attempts() >= 2);

    let (endpoint, server) = serve(None).await;
    check(endpoint.timeout(ms(300)).connect_lazy()).await.unwrap();
    assert!(server.attempts() >= 2);
}

#[tokio::test]
async fn a_reset_or_refused_connection_is_retried() {
    let (listener, resetting) = listen().await;
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            _ = socket.readable().await;
            socket.set_zero_linger().unwrap();
        }
    });
    let refusing = listen().await.1;
    for endpoint in [&resetting, &refusing] {
        let error = check(endpoint.connect_lazy()).detailed().await.unwrap_err();
        assert_eq!(error.reason(), StopReason::MaximumAttempts, "{error}");
    }
    let refused = refusing.connect().await.unwrap_err();
    assert_eq!((refused.failure_type(), refused.is_non_retryable()), ("Transport", false));
    assert!(Endpoint::from_shared("not a uri").unwrap_err().is_non_retryable());
}
