use std::error::Error;
use std::sync::Arc;

use rcgen::generate_simple_self_signed;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

/// A client certificate and its private key.
#[derive(Clone)]
pub struct Identity {
    /// The certificate, as PEM.
    pub certificate: String,
    /// The key, as PEM.
    pub key: String,
}

/// Fresh self-signed certificates for 127.0.0.1 and for one client.
pub(crate) struct Tls {
    pub(crate) acceptor: TlsAcceptor,
    pub(crate) certificate: String,
    pub(crate) client: Identity,
}

impl Tls {
    pub(crate) fn new(demands_client_certificate: bool) -> Result<Self, Box<dyn Error>> {
        let server = generate_simple_self_signed(["127.0.0.1".to_owned()])?;
        let client = generate_simple_self_signed(["worker".to_owned()])?;
        let provider = Arc::new(aws_lc_rs::default_provider());
        let verifier = if demands_client_certificate {
            let mut roots = RootCertStore::empty();
            roots.add(client.cert.der().clone())?;
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build()?
        } else {
            WebPkiClientVerifier::no_client_auth()
        };
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(verifier)
            .with_single_cert(vec![server.cert.der().clone()], server.signing_key.into())?;
        Ok(Self {
            acceptor: Arc::new(config).into(),
            certificate: server.cert.pem(),
            client: Identity {
                certificate: client.cert.pem(),
                key: client.signing_key.serialize_pem(),
            },
        })
    }
}
