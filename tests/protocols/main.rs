//! HTTP and gRPC failures, against real servers on loopback.

#![cfg(all(feature = "reqwest", feature = "tonic"))]

mod grpc;
mod http;
mod socket;
#[path = "../support/mod.rs"]
mod support;
mod tls;
