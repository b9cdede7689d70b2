//! The gRPC layer and its service config.

#![cfg(feature = "grpc")]

#[path = "../support/mod.rs"]
mod support;

mod client;
mod server;

mod config;
mod connections;
mod deadlines;
mod grpcio;
mod hedging;
mod options;
mod retries;
mod streams;
mod throttling;
