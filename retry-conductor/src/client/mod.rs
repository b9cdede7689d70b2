//! Conductor's REST protocol. Every request here is retried by `method-retry`.

mod auth;
mod builder;
mod error;
mod from_env;
mod handle;
mod heartbeat;
mod logs;
mod payloads;
mod polls;
mod retries;
mod transport;
mod updates;
mod url;

pub use builder::ClientBuilder;
pub use error::RequestError;
pub use handle::Client;
pub(crate) use polls::Queue;
pub(crate) use updates::Claimed;
