//! Calls through tonic.

mod connections;
mod messages;
mod statuses;

use std::net::SocketAddr;
use std::sync::Arc;

use method_retry::method_retry;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Request, Response, Status};
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use crate::socket::listen;
use crate::support::Flaky;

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

fn endpoint(address: SocketAddr) -> Endpoint {
    format!("http://{address}").parse().unwrap()
}

async fn serve(first: Option<Status>) -> (Endpoint, Arc<Flaky>) {
    let (flaky, (listener, address)) = (Arc::new(Flaky::new(1)), listen().await);
    let server = Server::builder().add_service(HealthServer::new(FailsOnce(flaky.clone(), first)));
    tokio::spawn(server.serve_with_incoming(TcpIncoming::from(listener)));
    (endpoint(address), flaky)
}

#[method_retry(initial_interval_ms = 1, maximum_attempts = 5)]
async fn check(channel: Channel) -> Result<(), Status> {
    HealthClient::new(channel).check(HealthCheckRequest::default()).await.map(drop)
}
