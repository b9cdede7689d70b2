use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};

use reqwest::Url;

use super::RequestError;
use super::auth::Authenticator;
use super::retries::Retries;
use super::transport::{Call, Reply, Transport};
use super::url::BaseUrl;

/// A connection to one Conductor server. Clones share its sockets and its token.
///
/// ```no_run
/// # async fn example(stored: &str) -> Result<(), Box<dyn std::error::Error>> {
/// use method_retry_conductor::{Client, TaskResult};
///
/// let client = Client::new("http://127.0.0.1:8080/api")?;
/// let result: TaskResult = serde_json::from_str(stored)?;
/// client.log(&result.task_id, "sent again after an outage").await?;
/// client.update(&result).await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Client(pub(super) Arc<Server>);

pub(super) struct Server {
    pub(super) url: BaseUrl,
    pub(super) update_url: Url,
    pub(super) update_v2_url: Url,
    pub(super) transport: Transport,
    pub(super) authenticator: Option<Authenticator>,
    pub(super) retries: Retries,
    pub(super) output_limits: OutputLimits,
    pub(super) is_from_env: bool,
    /// Unset until the server has shown one or the other.
    pub(super) has_update_v2: OnceLock<bool>,
    pub(super) was_probed: AtomicBool,
    /// How often `update-v2` gave 404 for a result that the plain route then took.
    pub(super) update_v2_misses: AtomicU32,
}

/// Sizes of an output's JSON, in bytes.
pub(super) struct OutputLimits {
    pub(super) external_above: usize,
    pub(super) refused_above: usize,
}

impl OutputLimits {
    pub(super) fn allow_inline(&self, size: usize) -> bool {
        size <= self.external_above.min(self.refused_above)
    }
}

impl Client {
    pub(crate) fn is_from_env(&self) -> bool {
        self.0.is_from_env
    }

    /// The only way out for the token, and only for URLs made from the base URL.
    pub(super) async fn send(&self, call: &Call) -> Result<Reply, RequestError> {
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
