use std::time::Duration;

use http::header::ACCEPT;
use http::{HeaderMap, HeaderValue};
use reqwest::{Proxy, redirect, retry};

use super::{Call, Reply, proxy, tls};
use crate::error_chain::describe;
use crate::{InvalidSetting, RequestError};

/// Below the 60 s after which servers and load balancers commonly close an idle connection, so that
/// no request races with that.
const IDLE_TIMEOUT: Duration = Duration::from_secs(50);

/// How to reach the server. Certificates and keys are PEM text.
#[derive(Default)]
pub(crate) struct Network {
    pub(crate) root_certificates: Vec<Vec<u8>>,
    pub(crate) client_certificate: Option<(Vec<u8>, Vec<u8>)>,
    pub(crate) proxy: Option<String>,
    /// They apply only if no `proxy` is set.
    pub(crate) environment_proxies: Vec<Proxy>,
}

pub(crate) struct Transport {
    client: reqwest::Client,
    max_reply_size: usize,
}

impl Transport {
    pub(crate) fn new(network: Network, max_reply_size: usize) -> Result<Self, InvalidSetting> {
        let invalid = |setting| move |problem| InvalidSetting::new(setting, problem);
        let mut roots: Vec<_> = tls::system_roots().collect();
        for pem in &network.root_certificates {
            roots.extend(tls::roots(pem).map_err(invalid("root_certificate"))?);
        }
        // `POST /tasks` answers in plain text.
        let accept = HeaderValue::from_static("application/json, text/plain, */*");
        let mut builder = reqwest::Client::builder()
            .tls_backend_rustls()
            .tls_certs_only(roots)
            .http1_only()
            .pool_idle_timeout(IDLE_TIMEOUT)
            .default_headers(HeaderMap::from_iter([(ACCEPT, accept)]))
            // A redirect could take the token elsewhere, or turn a result into a GET that succeeds.
            .redirect(redirect::Policy::none())
            .retry(retry::never())
            .no_proxy();
        if let Some((chain, key)) = &network.client_certificate {
            let identity = tls::identity(chain, key).map_err(invalid("client_certificate"))?;
            builder = builder.identity(identity);
        }
        let proxies = match &network.proxy {
            Some(url) => vec![proxy::parse(url, Proxy::all).map_err(invalid("proxy"))?],
            None => network.environment_proxies,
        };
        let client = proxies.into_iter().fold(builder, reqwest::ClientBuilder::proxy).build();
        let client =
            client.map_err(|error| InvalidSetting::new("TLS settings", describe(&error)))?;
        Ok(Self { client, max_reply_size })
    }

    pub(crate) async fn send(
        &self,
        call: &Call,
        token: Option<&HeaderValue>,
    ) -> Result<Reply, RequestError> {
        let response =
            self.client.execute(call.to_request(token)).await.map_err(RequestError::connection)?;
        Reply::read(response, self.max_reply_size.saturating_mul(call.batch_size)).await
    }
}
