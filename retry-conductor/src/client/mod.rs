//! Conductor's REST protocol. Every request here is retried by `method-retry`.

mod auth;
mod builder;
mod error;
mod heartbeat;
mod payloads;
mod polls;
mod retries;
mod transport;
mod updates;
mod url;

use std::fmt;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use http::Uri;

pub use builder::ClientBuilder;
pub use error::RequestError;
pub(crate) use polls::Queue;

use self::auth::Authenticator;
use self::payloads::OutputLimits;
use self::retries::Retries;
use self::transport::{Call, Reply, Transport};
use self::url::BaseUrl;
use crate::InvalidSetting;

/// A connection to one Conductor server. Clones share its sockets and its token.
#[derive(Clone)]
pub struct Client(Arc<Server>);

struct Server {
    url: BaseUrl,
    update_url: Uri,
    update_v2_url: Uri,
    transport: Transport,
    authenticator: Option<Authenticator>,
    retries: Retries,
    output_limits: OutputLimits,
    /// Unset until the server has shown one or the other.
    has_update_v2: OnceLock<bool>,
}

impl Client {
    /// A client with default settings for a base URL such as `http://127.0.0.1:8080/api`.
    ///
    /// # Errors
    ///
    /// As [`ClientBuilder::build`].
    pub fn new(url: impl Into<String>) -> Result<Self, InvalidSetting> {
        Self::builder(url).build()
    }

    /// Starts a client with other settings.
    pub fn builder(url: impl Into<String>) -> ClientBuilder {
        ClientBuilder::new(url.into())
    }

    /// Adds an entry to a task's log now, without waiting for its result.
    ///
    /// # Errors
    ///
    /// If the server refuses it or [`request_retry`](ClientBuilder::request_retry) runs out.
    pub async fn log(&self, task_id: &str, text: &str) -> Result<(), RequestError> {
        let url = self.0.url.task(task_id, "/log")?;
        let call = Call::post_text(url, Bytes::copy_from_slice(text.as_bytes()));
        self.request("log", &call).await.map(drop)
    }

    /// Sends a call to the server under `request_retry`, and gives the body of a success.
    async fn request(&self, name: &'static str, call: &Call) -> Result<Bytes, RequestError> {
        retries::run(name, &self.0.retries.request, || self.attempt(call)).await
    }

    async fn attempt(&self, call: &Call) -> Result<Bytes, RequestError> {
        self.send(call).await?.into_success()
    }

    /// The only way out for the token, and only for URLs made from the base URL.
    async fn send(&self, call: &Call) -> Result<Reply, RequestError> {
        match &self.0.authenticator {
            // Boxed to keep every request's future small.
            Some(authenticator) => Box::pin(authenticator.send(&self.0.transport, call)).await,
            None => self.0.transport.send(call, None).await,
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("url", &self.0.url).finish_non_exhaustive()
    }
}
