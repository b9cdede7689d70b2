use std::time::Duration;

use crate::Version;

/// How a [`TestServer`](crate::TestServer) behaves.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "independent switches")]
pub struct Options {
    /// The release to imitate.
    pub version: Version,
    /// Serves HTTPS with a fresh self-signed certificate.
    pub tls: bool,
    /// With `tls`, demands [`client_identity`](crate::TestServer::client_identity).
    pub client_certificate: bool,
    /// The key and secret to demand, as Orkes does. Without them `/token` answers 404.
    pub credentials: Option<(&'static str, &'static str)>,
    /// How many requests a token is good for.
    pub token_uses: u64,
    /// Whether external payload storage is configured. Without it a location has no URL.
    pub storage: bool,
    /// Payloads above this many bytes live in external storage.
    pub external_above: usize,
    /// The time between a lease extension's reading a task and its writing it back.
    pub extension_window: Duration,
    /// Makes a batch poll wait for its whole count, as the SQL queues do.
    pub whole_batches: bool,
    /// How many tasks more than asked for a batch poll hands out.
    pub surplus: usize,
    /// When a task that was polled but not acked is offered again.
    pub unacked_timeout: Duration,
    /// A delay before every request is handled.
    pub latency: Duration,
    /// Keeps every request for [`exchanges`](crate::TestServer::exchanges).
    pub record: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            version: Version::CURRENT,
            tls: false,
            client_certificate: false,
            credentials: None,
            token_uses: u64::MAX,
            storage: true,
            external_above: 3072 * 1024,
            extension_window: Duration::from_millis(1),
            whole_batches: false,
            surplus: 0,
            unacked_timeout: Duration::from_secs(60),
            latency: Duration::ZERO,
            record: true,
        }
    }
}

impl From<Version> for Options {
    fn from(version: Version) -> Self {
        Self { version, ..Self::default() }
    }
}
