//! TLS servers whose handshakes fail.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use crate::socket::{Server, close};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    Untrusted,
    Expired,
    WrongHost,
    WantsClientCertificate,
    NoSharedProtocol,
    NoTls,
    Reset,
}

/// Each flaw, with its failure type if it is final.
pub const FLAWS: [(Flaw, Option<&str>); 7] = [
    (Flaw::Untrusted, Some("Certificate")),
    (Flaw::Expired, Some("Certificate")),
    (Flaw::WrongHost, Some("Certificate")),
    (Flaw::WantsClientCertificate, Some("Certificate")),
    (Flaw::NoSharedProtocol, Some("Tls")),
    (Flaw::NoTls, Some("Tls")),
    (Flaw::Reset, None),
];

#[expect(deprecated, reason = "ring builds much faster than the default provider")]
fn provider() -> CryptoProvider {
    ring::default_provider()
}

/// reqwest builds no client without it.
pub fn install_provider() {
    _ = provider().install_default();
}

/// A server with the flaw, and the root certificate for its client, as PEM.
pub async fn serve(flaw: Flaw) -> (Server, String) {
    let trusted = authority("trusted");
    let server = match flaw {
        Flaw::NoTls => Server::replying("HTTP/1.1 400 Bad Request\r\n\r\n").await,
        Flaw::Reset => Server::resetting().await,
        Flaw::Untrusted => shake_hands(config(flaw, &authority("unknown"))).await,
        _ => shake_hands(config(flaw, &trusted)).await,
    };
    (server, trusted.pem())
}

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

fn config(flaw: Flaw, issuer: &CertifiedIssuer<'_, KeyPair>) -> ServerConfig {
    let host = if flaw == Flaw::WrongHost { "other.example" } else { "127.0.0.1" };
    let mut params = CertificateParams::new([host.to_owned()]).unwrap();
    if flaw == Flaw::Expired {
        params.not_after = rcgen::date_time_ymd(2001, 1, 1);
    }
    let key = KeyPair::generate().unwrap();
    let chain = vec![params.signed_by(&key, issuer).unwrap().into()];

    let mut roots = RootCertStore::empty();
    roots.add(issuer.der().clone()).unwrap();
    let clients = match flaw {
        Flaw::WantsClientCertificate => {
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider().into())
                .build()
                .unwrap()
        }
        _ => WebPkiClientVerifier::no_client_auth(),
    };
    let builder = ServerConfig::builder_with_provider(provider().into());
    let builder =
        builder.with_safe_default_protocol_versions().unwrap().with_client_cert_verifier(clients);
    let mut config = builder.with_single_cert(chain, key.into()).unwrap();
    config.alpn_protocols = match flaw {
        Flaw::NoSharedProtocol => vec!["imap".into()],
        _ => vec!["h2".into(), "http/1.1".into()],
    };
    config
}

async fn shake_hands(config: ServerConfig) -> Server {
    let acceptor = TlsAcceptor::from(Arc::new(config));
    Server::new(move |socket| {
        let handshake = acceptor.accept(socket).into_fallible();
        async move {
            if let Err((_, socket)) = handshake.await {
                close(socket).await;
            }
        }
    })
    .await
}
