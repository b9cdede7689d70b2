//! An in-memory stand-in for Conductor's worker API, for tests, the example and the benchmark.
//!
//! It shares no code with the worker, so that a misreading of the protocol has to be made twice.
//! Every workflow has one step. It listens on loopback only.

#![forbid(unsafe_code)]

mod api;
mod engine;
mod exchange;
mod faults;
mod options;
mod proxy;
mod route;
mod server;
mod state;
mod version;
mod wire;

pub use engine::{LogEntry, NewTask, Progress, Status, TaskRecord};
pub use exchange::Exchange;
pub use faults::Fault;
pub use options::Options;
pub use proxy::TestProxy;
pub use route::Route;
pub use server::TestServer;
pub use version::Version;
pub use wire::Identity;
