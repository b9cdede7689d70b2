use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use method_retry::RetryOptions;

use super::auth::{Authenticator, Credentials};
use super::handle::{Client, OutputLimits, Server};
use super::retries::Retries;
use super::transport::{Network, Transport};
use super::url::BaseUrl;
use crate::InvalidSetting;

const KIB: usize = 1024;

/// The settings of a [`Client`].
///
/// ```no_run
/// use method_retry_conductor::Client;
///
/// let client = Client::builder("https://conductor.example.com/api")
///     .root_certificate(std::fs::read("ca.pem")?)
///     .client_certificate(std::fs::read("worker.pem")?, std::fs::read("worker.key")?)
///     .proxy("http://proxy.example.com:3128")
///     .build()?;
/// # Ok::<_, Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct ClientBuilder {
    url: String,
    credentials: Option<Credentials>,
    token_lifetime: Duration,
    retries: Retries,
    max_reply_size: usize,
    output_limits: OutputLimits,
    pub(super) network: Network,
    /// The default for all three kinds of request.
    pub(super) attempt_timeout: Duration,
    pub(super) is_from_env: bool,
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
        ClientBuilder {
            url: url.into(),
            credentials: None,
            token_lifetime: Duration::from_secs(45 * 60),
            retries: Retries::unset(),
            max_reply_size: 64 * KIB * KIB,
            output_limits: OutputLimits { external_above: 3072 * KIB, refused_above: 10240 * KIB },
            network: Network::default(),
            attempt_timeout: Duration::from_secs(30),
            is_from_env: false,
        }
    }
}

impl ClientBuilder {
    /// Authenticates with an Orkes access key. A server without `/token` is used without one.
    pub fn credentials(mut self, key_id: impl Into<String>, key_secret: impl Into<String>) -> Self {
        self.credentials =
            Some(Credentials { key_id: key_id.into(), key_secret: key_secret.into() });
        self
    }

    /// The age at which a token is renewed, if the server has not refused it. Default: 45 minutes.
    pub fn token_lifetime(mut self, lifetime: Duration) -> Self {
        self.token_lifetime = lifetime;
        self
    }

    /// Trusts the certificates in this PEM text, beside the system's.
    pub fn root_certificate(mut self, pem: impl Into<Vec<u8>>) -> Self {
        self.network.root_certificates.push(pem.into());
        self
    }

    /// Presents this certificate chain to a server that asks for one. Both it and its private key
    /// are PEM text, and the key must not be encrypted.
    pub fn client_certificate(
        mut self,
        chain: impl Into<Vec<u8>>,
        key: impl Into<Vec<u8>>,
    ) -> Self {
        self.network.client_certificate = Some((chain.into(), key.into()));
        self
    }

    /// Sends every request, payload transfers included, through this HTTP, HTTPS or SOCKS proxy.
    /// The URL may hold a user name and password. Default: none, unless
    /// [`from_env`](Self::from_env) finds one.
    pub fn proxy(mut self, url: impl Into<String>) -> Self {
        self.network.proxy = Some(url.into());
        self
    }

    /// Overrides how polls are retried, field by field.
    ///
    /// By default the waits double from 100 ms to 10 s, with equal jitter, for 10 minutes, and an
    /// attempt may take 30 s. When they run out, polling starts afresh after the polling interval.
    pub fn poll_retry(mut self, options: RetryOptions) -> Self {
        self.retries.poll = options;
        self
    }

    /// Overrides how results are retried, field by field. The defaults are those of polls. When
    /// they run out, the result goes to [`on_error_update`](crate::Worker::on_error_update).
    pub fn update_retry(mut self, options: RetryOptions) -> Self {
        self.retries.update = options;
        self
    }

    /// Overrides how acks, logs, lease extensions and payload transfers are retried, field by
    /// field. The defaults are those of polls, but for 1 minute.
    pub fn request_retry(mut self, options: RetryOptions) -> Self {
        self.retries.request = options;
        self
    }

    /// The longest reply or payload to read, in bytes. A poll's reply may be this long for each
    /// task that it asked for. Default: 64 MiB.
    ///
    /// A refused poll strands its tasks until their leases run out, so keep this above the
    /// largest task.
    pub fn max_reply_size(mut self, bytes: usize) -> Self {
        self.max_reply_size = bytes;
        self
    }

    /// The size above which an output is uploaded to external storage, in bytes of JSON.
    /// Default: 3072 KiB, as on the server.
    pub fn external_output_threshold(mut self, bytes: usize) -> Self {
        self.output_limits.external_above = bytes;
        self
    }

    /// The largest output to send, in bytes of JSON. Default: 10240 KiB, above which a server with
    /// default settings would answer success and discard it.
    pub fn max_output_size(mut self, bytes: usize) -> Self {
        self.output_limits.refused_above = bytes;
        self
    }

    /// Checks the settings and reads the system's root certificates. It sends nothing.
    ///
    /// # Errors
    ///
    /// If a URL, a certificate or the merged retry options are invalid, or a credential is empty.
    pub fn build(self) -> Result<Client, InvalidSetting> {
        if self.max_reply_size == 0 {
            return Err(InvalidSetting::new("max_reply_size", "it must be at least 1"));
        }
        let url = BaseUrl::parse(&self.url)
            .map_err(|problem| InvalidSetting::new("server URL", problem))?;
        let endpoint =
            |path| url.join(path).map_err(|_| InvalidSetting::new("server URL", "it is too long"));
        let authenticator = match &self.credentials {
            Some(credentials) => {
                Some(Authenticator::new(endpoint("/token")?, credentials, self.token_lifetime)?)
            }
            None => None,
        };
        Ok(Client(Arc::new(Server {
            update_url: endpoint("/tasks")?,
            update_v2_url: endpoint("/tasks/update-v2")?,
            url,
            retries: self.retries.over_defaults(self.attempt_timeout)?,
            transport: Transport::new(self.network, self.max_reply_size)?,
            authenticator,
            output_limits: self.output_limits,
            is_from_env: self.is_from_env,
            has_update_v2: OnceLock::new(),
            was_probed: AtomicBool::new(false),
            update_v2_misses: AtomicU32::new(0),
        })))
    }
}

impl fmt::Debug for ClientBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The URL is unchecked as yet, and may hold a password.
        f.debug_struct("ClientBuilder").field("retries", &self.retries).finish_non_exhaustive()
    }
}
