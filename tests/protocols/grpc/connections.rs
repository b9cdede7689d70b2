//! Calls that reach no service.

use method_retry::{Failure, StopReason, retry};
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

use super::{check, endpoint, serve};
use crate::socket::{Server, refusing};
use crate::support::{every, ms};
use crate::tls::{self, Flaw};

#[tokio::test]
async fn a_hung_call_is_retried_after_either_kind_of_timeout() {
    let (endpoint, server) = serve(None).await;
    let cut = every(1).attempt_timeout(ms(300)).build();
    check(endpoint.connect_lazy()).with_options(&cut).await.unwrap();
    assert!(server.attempts() >= 2);

    let (endpoint, server) = serve(None).await;
    check(endpoint.timeout(ms(300)).connect_lazy()).await.unwrap();
    assert!(server.attempts() >= 2);
}

#[tokio::test]
async fn a_reset_or_refused_connection_is_retried() {
    let (_socket, closed) = refusing();
    for address in [Server::resetting().await.address, closed] {
        let error = check(endpoint(address).connect_lazy()).detailed().await.unwrap_err();
        assert_eq!(error.reason(), StopReason::MaximumAttempts, "{error}");
    }
    let refused = endpoint(closed).connect().await.unwrap_err();
    assert_eq!((refused.failure_type(), refused.is_non_retryable()), ("Transport", false));
}

/// The failure type and the attempts, out of five, of a call on a lazy channel.
async fn call(endpoint: &Endpoint) -> (String, u32) {
    let error = check(endpoint.connect_lazy()).detailed().await.unwrap_err();
    (error.last_error().unwrap().failure_type().to_owned(), error.attempts())
}

/// The same for connecting at once.
async fn connect(endpoint: &Endpoint) -> (String, u32) {
    let options = every(1).maximum_attempts(5).build();
    let error = retry(&options, || endpoint.connect()).await.unwrap_err();
    (error.last_error().unwrap().failure_type().to_owned(), error.attempts())
}

#[tokio::test]
async fn a_handshake_that_cannot_succeed_is_made_once() {
    for (flaw, name) in tls::FLAWS {
        let (server, root) = tls::serve(flaw).await;
        let trust = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(root));
        let endpoint = Endpoint::from_shared(server.url("https")).unwrap();
        let endpoint = endpoint.tls_config(trust).unwrap();
        let (found, _) = call(&endpoint).await;
        let expected = name.map_or(("Unavailable", 5), |name| (name, 1));
        assert_eq!((&*found, server.connections()), expected, "{flaw:?}");
        if flaw != Flaw::WantsClientCertificate {
            let (found, _) = connect(&endpoint).await;
            let expected = name.map_or(("Transport", 10), |name| (name, 2));
            assert_eq!((&*found, server.connections()), expected, "{flaw:?}");
        }
    }
}

#[tokio::test]
async fn an_endpoint_that_cannot_work_is_final() {
    let server = Server::resetting().await;
    let no_scheme = Endpoint::from_shared(server.address.to_string()).unwrap();
    assert_eq!(call(&no_scheme).await.1, 1);
    assert_eq!(connect(&no_scheme).await, ("Transport".into(), 1));
    assert_eq!(server.connections(), 0);

    let no_tls = Endpoint::from_shared(server.url("https")).unwrap();
    assert_eq!(call(&no_tls).await, ("Tls".into(), 1));
    assert_eq!(connect(&no_tls).await, ("Tls".into(), 1));

    assert!(Endpoint::from_shared("not a uri").unwrap_err().is_non_retryable());
    for settings in [
        ClientTlsConfig::new().domain_name("not a name"),
        ClientTlsConfig::new().identity(Identity::from_pem("", "no key")),
    ] {
        let error = no_tls.clone().tls_config(settings).unwrap_err();
        assert!(error.is_non_retryable(), "{error:?}");
    }
}
