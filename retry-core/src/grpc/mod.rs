//! Retries for a whole tonic channel, from gRPC's service config, following proposal A6.

mod attempt;
mod call;
mod config;
mod hedging;
mod json;
mod layer;
mod pacing;
mod response;
mod status;
mod throttle;
mod timeout;

pub use call::ResponseFuture;
pub use config::ServiceConfig;
pub use json::ServiceConfigError;
pub use layer::{GrpcRetryLayer, GrpcRetryService};
