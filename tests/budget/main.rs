//! The shared limit on retries.

#[path = "../../examples/outage/server.rs"]
mod server;
#[path = "../../examples/outage/simulation.rs"]
mod simulation;
#[path = "../support/mod.rs"]
mod support;

mod attribute;
mod breaker;
mod crowds;
mod incidents;
mod outcomes;
mod restart;
mod skipping;
mod tokens;
