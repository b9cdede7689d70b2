//! A client's settings under the variable names that Conductor's official SDKs read.

use std::time::Duration;

use reqwest::{NoProxy, Proxy};

use super::transport::{proxy, tls};
use super::url::BaseUrl;
use super::{Client, ClientBuilder};
use crate::InvalidSetting;
use crate::environment::{Unit, Variable, find, find_exact};

const SERVER_URL: &str = "CONDUCTOR_SERVER_URL";
const TOKEN_LIFETIME: [(&str, Unit); 3] = [
    ("CONDUCTOR_AUTH_TOKEN_TTL_MINS", Unit::Minutes),
    ("CONDUCTOR_SECURITY_TOKEN_REFRESH_INTERVAL", Unit::Seconds),
    ("CONDUCTOR_REFRESH_TOKEN_INTERVAL", Unit::Milliseconds),
];
const ATTEMPT_TIMEOUT: [(&str, Unit); 3] = [
    ("CONDUCTOR_TIMEOUT_SECS", Unit::Seconds),
    ("CONDUCTOR_CLIENT_HTTP_TIMEOUT", Unit::Seconds),
    ("CONDUCTOR_REQUEST_TIMEOUT_MS", Unit::Milliseconds),
];
/// The server may hold a request this long while it waits for a task.
const TOO_SHORT: Duration = Duration::from_millis(100);

impl Client {
    /// A client for `CONDUCTOR_SERVER_URL`, with the other settings that the
    /// [environment](crate#environment) has. A [`Runner`](crate::Runner) that is given it reads
    /// its workers' variables too.
    ///
    /// ```no_run
    /// let client = method_retry_conductor::Client::from_env()?;
    /// # Ok::<_, method_retry_conductor::InvalidSetting>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the URL is not set or a value is bad. The error names the variable.
    pub fn from_env() -> Result<Self, InvalidSetting> {
        ClientBuilder::from_env()?.build()
    }
}

impl ClientBuilder {
    /// Starts from the settings of [`Client::from_env`]. What is set afterwards wins.
    ///
    /// # Errors
    ///
    /// As [`Client::from_env`].
    pub fn from_env() -> Result<Self, InvalidSetting> {
        let mut builder = Client::builder(server_url()?);
        builder.is_from_env = true;
        builder.network.environment_proxies = proxies()?;
        if let Some(timeout) = duration(&ATTEMPT_TIMEOUT)? {
            builder.attempt_timeout = timeout;
        }
        if let Some(lifetime) = duration(&TOKEN_LIFETIME)? {
            builder = builder.token_lifetime(lifetime);
        }
        if let Some((key, secret)) = pair(
            &["CONDUCTOR_AUTH_KEY", "CONDUCTOR_SERVER_AUTH_KEY"],
            &["CONDUCTOR_AUTH_SECRET", "CONDUCTOR_SERVER_AUTH_SECRET"],
        )? {
            builder = builder.credentials(key.text, secret.text);
        }
        builder.tls_from_env()
    }

    fn tls_from_env(mut self) -> Result<Self, InvalidSetting> {
        if let Some(insecure) = find(&["CONDUCTOR_TLS_INSECURE"])?
            && insecure.flag()?
        {
            return Err(
                insecure.invalid("certificates are always checked; set CONDUCTOR_TLS_CA_PATH")
            );
        }
        if let Some(roots) = find(&["CONDUCTOR_TLS_CA_PATH"])? {
            let pem = roots.file()?;
            tls::roots(&pem).map_err(|problem| roots.invalid(problem))?;
            self = self.root_certificate(pem);
        }
        if let Some((chain, key)) = pair(&["CONDUCTOR_TLS_CERT_PATH"], &["CONDUCTOR_TLS_KEY_PATH"])?
        {
            let (chain_pem, key_pem) = (chain.file()?, key.file()?);
            tls::certificates(&chain_pem).map_err(|problem| chain.invalid(problem))?;
            tls::identity(&chain_pem, &key_pem).map_err(|problem| key.invalid(problem))?;
            self = self.client_certificate(chain_pem, key_pem);
        }
        Ok(self)
    }
}

fn server_url() -> Result<String, InvalidSetting> {
    let variable = find(&[SERVER_URL])?.ok_or_else(|| {
        InvalidSetting::new(SERVER_URL, "it is not set; write it like http://127.0.0.1:8080/api")
    })?;
    let url = BaseUrl::parse(&variable.text).map_err(|problem| variable.invalid(problem))?;
    // The Java and JavaScript SDKs add `/api`, so their users often leave it out.
    let path = if url.has_path() { "" } else { "/api" };
    Ok(format!("{}{path}", variable.text.trim_end_matches('/')))
}

/// In their order of precedence.
fn proxies() -> Result<Vec<Proxy>, InvalidSetting> {
    let exceptions = find_exact(&["no_proxy", "NO_PROXY"])?;
    let exceptions = exceptions.and_then(|hosts| NoProxy::from_string(&hosts.text));
    let candidates: [(_, proxy::Scope); 4] = [
        (find(&["CONDUCTOR_PROXY_URL"])?, Proxy::all),
        (find_exact(&["https_proxy", "HTTPS_PROXY"])?, Proxy::https),
        (find_exact(&["http_proxy", "HTTP_PROXY"])?, Proxy::http),
        (find_exact(&["all_proxy", "ALL_PROXY"])?, Proxy::all),
    ];
    let mut proxies = Vec::new();
    for (variable, scope) in candidates {
        if let Some(url) = variable {
            let proxy = proxy::parse(&url.text, scope).map_err(|problem| url.invalid(problem))?;
            proxies.push(proxy.no_proxy(exceptions.clone()));
        }
    }
    Ok(proxies)
}

fn duration(names: &[(&str, Unit)]) -> Result<Option<Duration>, InvalidSetting> {
    for &(name, unit) in names {
        if let Some(variable) = find(&[name])? {
            let duration = variable.duration(unit)?;
            if duration <= TOO_SHORT {
                return Err(variable.invalid(format_args!("it must be more than {TOO_SHORT:?}")));
            }
            return Ok(Some(duration));
        }
    }
    Ok(None)
}

/// Two variables that make sense only together.
fn pair(first: &[&str], second: &[&str]) -> Result<Option<(Variable, Variable)>, InvalidSetting> {
    let lacks = |name, set: Variable| {
        InvalidSetting::new(name, format_args!("it is not set, but {} is", set.name))
    };
    match (find(first)?, find(second)?) {
        (Some(set), None) => Err(lacks(second[0], set)),
        (None, Some(set)) => Err(lacks(first[0], set)),
        (first, second) => Ok(first.zip(second)),
    }
}
