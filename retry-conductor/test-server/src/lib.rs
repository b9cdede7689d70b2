//! An in-memory stand-in for Conductor's worker API, for tests, the example and the benchmark.
//!
//! It shares no code with the worker, so that a misreading of the protocol has to be made twice.
//! Every workflow has one step. It listens on loopback only.

#![forbid(unsafe_code)]

mod api;
mod engine;
mod options;
mod server;
mod version;
mod wire;

pub use engine::{LogEntry, NewTask, Progress, Status, TaskRecord};
pub use options::Options;
pub use server::TestServer;
pub use version::Version;
pub use wire::{Exchange, Fault, Route};
