//! Connections that fail because of how one side is set up, and so fail again.
//!
//! The errors are known by their text. Most of their types are private, and naming the others
//! would add a TLS library to every build.

use std::error::Error;
use std::{io, iter};

/// How rustls, OpenSSL, hyper and tonic say that TLS cannot be agreed on.
const NO_TLS: &[&str] = &[
    // The client has no TLS, or cannot use its settings.
    "invalid URL, scheme is not http",
    "Connecting to HTTPS without TLS enabled",
    "Error parsing TLS private key",
    "invalid dns name",
    "no native certs found",
    // The server has none on that port.
    "received corrupt message of type InvalidContentType",
    "wrong version number",
    // They share no version, cipher or application protocol.
    "peer is incompatible",
    "received fatal alert: HandshakeFailure",
    "received fatal alert: NoApplicationProtocol",
    "received fatal alert: ProtocolVersion",
    "alert handshake failure",
    "alert no application protocol",
    "alert protocol version",
    "unsupported protocol",
    "HTTP/2 was not negotiated",
];

/// An error and its causes, with the payloads that `io::Error::source` skips.
pub(crate) fn chain<'a>(
    first: Option<&'a (dyn Error + 'static)>,
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    let next = |&error: &&'a (dyn Error + 'static)| match error.downcast_ref::<io::Error>() {
        Some(io) => io.get_ref().map(|payload| payload as _),
        None => error.source(),
    };
    iter::successors(first, next).take(64)
}

/// The failure type, if the cause of `error` is a fault in the set-up: `Certificate`, `Tls`, or
/// `407` for a proxy that wants credentials.
pub(super) fn setup_fault(error: &dyn Error) -> Option<&'static str> {
    let cause = chain(error.source()).last()?.to_string();
    if is_about_a_certificate(&cause) {
        Some("Certificate")
    } else if NO_TLS.iter().any(|phrase| cause.contains(phrase)) {
        Some("Tls")
    } else if cause == "tunnel error: proxy authorization required" {
        Some("407")
    } else {
        None
    }
}

/// Either side may have refused the other's.
fn is_about_a_certificate(cause: &str) -> bool {
    if let Some((_, alert)) = cause.split_once("received fatal alert: ") {
        return alert.contains("Certificate") || alert.contains("UnknownCA");
    }
    // Only as a word of its own, because a DNS error may quote a host that has it in its name.
    let mut words = cause.trim_end_matches('.').split([' ', ':']);
    words.any(|word| word == "certificate") || cause.contains("alert unknown ca")
}
