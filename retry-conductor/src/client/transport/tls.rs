//! Reads PEM text. No error quotes it, since it may hold a private key.

use reqwest::{Certificate, Identity};
use rustls::RootCertStore;
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

type Problem = &'static str;

/// Read here because reqwest's own verifier fails on a system that has none, even for plain HTTP.
pub(super) fn system_roots() -> impl Iterator<Item = Certificate> {
    rustls_native_certs::load_native_certs().certs.into_iter().filter_map(|der| root(&der))
}

pub(crate) fn roots(pem: &[u8]) -> Result<Vec<Certificate>, Problem> {
    certificates(pem)?.iter().map(root).collect::<Option<_>>().ok_or("a certificate is damaged")
}

pub(crate) fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, Problem> {
    match CertificateDer::pem_slice_iter(without_bom(pem)).collect::<Result<Vec<_>, _>>() {
        Ok(certificates) if certificates.is_empty() => Err("it holds no PEM certificate"),
        Ok(certificates) => Ok(certificates),
        Err(_) => Err("its PEM text is damaged"),
    }
}

pub(crate) fn identity(chain: &[u8], key: &[u8]) -> Result<Identity, Problem> {
    let (chain, key) = (without_bom(chain), without_bom(key));
    let private_key = PrivateKeyDer::from_pem_slice(key)
        .map_err(|_| "it holds no PEM private key, or an encrypted one")?;
    CertifiedKey::from_der(certificates(chain)?, private_key, &aws_lc_rs::default_provider())
        .map_err(|_| "the key is not the certificate's, or one of them is damaged")?;
    Identity::from_pem(&[chain, key].join(&b'\n'))
        .map_err(|_| "it holds something other than certificates and a private key")
}

fn root(der: &CertificateDer<'_>) -> Option<Certificate> {
    RootCertStore::empty().add(der.clone()).ok()?;
    Certificate::from_der(der).ok()
}

/// Windows editors put one at the start of a file.
fn without_bom(pem: &[u8]) -> &[u8] {
    pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pem)
}
