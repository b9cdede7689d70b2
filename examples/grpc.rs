//! A generated client, with retries from a service config, against a flaky tonic server.
//!
//! `cargo run --example grpc --features grpc`

use std::sync::atomic::{AtomicU32, Ordering};

use method_retry::grpc::{GrpcRetryLayer, ServiceConfig};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Endpoint, Server};
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

const CONFIG: &str = r#"{
  "methodConfig": [{
    "name": [{ "service": "grpc.health.v1.Health" }],
    "timeout": "10s",
    "retryPolicy": {
      "maxAttempts": 4,
      "initialBackoff": "0.1s",
      "maxBackoff": "1s",
      "backoffMultiplier": 2,
      "retryableStatusCodes": ["UNAVAILABLE"]
    }
  }]
}"#;

/// Fails two requests of every three.
#[derive(Default)]
struct Flaky(AtomicU32);

#[tonic::async_trait]
impl Health for Flaky {
    type WatchStream = tonic::codegen::BoxStream<HealthCheckResponse>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        let header = |name| request.metadata().get(name).and_then(|it| it.to_str().ok());
        let earlier = header("grpc-previous-rpc-attempts").unwrap_or("0");
        println!(
            "server: {earlier} earlier attempts, grpc-timeout {}",
            header("grpc-timeout").unwrap_or("unset")
        );
        if self.0.fetch_add(1, Ordering::Relaxed) % 3 < 2 {
            return Err(Status::unavailable("restarting"));
        }
        Ok(Response::new(HealthCheckResponse { status: ServingStatus::Serving.into() }))
    }

    async fn watch(
        &self,
        _: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        Err(Status::unimplemented("watch"))
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let incoming = TcpIncoming::bind("127.0.0.1:0".parse()?)?;
    let endpoint = Endpoint::from_shared(format!("http://{}", incoming.local_addr()?))?;
    let server = Server::builder().add_service(HealthServer::new(Flaky::default()));
    tokio::spawn(server.serve_with_incoming(incoming));

    let layer = GrpcRetryLayer::new(ServiceConfig::from_json(CONFIG)?);
    let mut client = HealthClient::new(layer.layer(endpoint.connect().await?));

    let response = client.check(HealthCheckRequest::default()).await?;
    println!("client: {:?}", response.get_ref().status());
    Ok(())
}
