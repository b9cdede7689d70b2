//! Requests that get no usable response.

use std::io;

use hyper_util::client::legacy::connect::HttpConnector;
use method_retry::{Failure, StopReason};
use reqwest::dns::{Name, Resolve, Resolving};
use reqwest::{Certificate, Proxy};
use tower::ServiceExt;

use super::{builder, classify, client, fetch};
use crate::socket::{Server, refusing};
use crate::support::{every, ms};
use crate::tls;

#[tokio::test]
async fn only_faults_of_the_network_are_retried() {
    let (_socket, closed) = refusing();
    let looping = "HTTP/1.1 302 Found\r\nlocation: /\r\nconnection: close\r\n\r\n";
    for (url, name, attempts) in [
        (format!("http://{closed}"), "Connect", 2),
        (Server::resetting().await.url("http"), "Request", 2),
        (Server::replying(looping).await.url("http"), "Redirect", 1),
        ("not a url".to_owned(), "Builder", 1),
    ] {
        assert_eq!(classify(&client(), &url).await, (name.to_owned(), attempts));
    }
}

#[tokio::test]
async fn a_hung_connection_is_cut() {
    let url = Server::new(|socket| async move {
        let _held = socket;
        std::future::pending::<()>().await;
    })
    .await
    .url("http");
    let error =
        fetch(&url).with_options(&every(1).attempt_timeout(ms(30)).build()).await.unwrap_err();
    assert_eq!((error.reason(), error.attempts()), (StopReason::TimedOut, 3));
    let own = client().get(&url).timeout(ms(30)).send().await.unwrap_err();
    assert_eq!((own.failure_type(), own.is_non_retryable()), ("Timeout", false));
}

#[tokio::test]
async fn a_handshake_that_cannot_succeed_is_made_once() {
    for (flaw, name) in tls::FLAWS {
        let (server, root) = tls::serve(flaw).await;
        let client = builder().tls_certs_only([Certificate::from_pem(root.as_bytes()).unwrap()]);
        let (found, _) = classify(&client.build().unwrap(), &server.url("https")).await;
        let expected = name.map_or(("Connect", 2), |name| (name, 1));
        assert_eq!((&*found, server.connections()), expected, "{flaw:?}");
    }
}

/// These tests build reqwest with TLS, so this gives it the connector that it has without.
#[tokio::test]
async fn https_on_a_client_without_tls_is_final() {
    let server = Server::resetting().await;
    let uri: http::Uri = server.url("https").parse().unwrap();
    let plain = tower::layer::layer_fn(move |_| {
        let uri = uri.clone();
        tower::service_fn(move |_| {
            let connecting = HttpConnector::new().oneshot(uri.clone());
            async { Err(connecting.await.unwrap_err().into()) }
        })
    });
    let client = builder().connector_layer(plain).build().unwrap();
    assert_eq!(classify(&client, &server.url("https")).await, ("Tls".into(), 1));
    assert_eq!(server.connections(), 0);
}

#[tokio::test]
async fn a_proxy_that_wants_credentials_is_asked_once() {
    let (_socket, target) = refusing();
    for (status, name, requests) in [(407, "407", 1), (503, "Connect", 2)] {
        let proxy = Server::replying(format!("HTTP/1.1 {status} No\r\n\r\n")).await;
        let client = builder().proxy(Proxy::all(proxy.url("http")).unwrap()).build().unwrap();
        let (found, _) = classify(&client, &format!("https://{target}")).await;
        assert_eq!((&*found, proxy.connections()), (name, requests));
    }
}

#[tokio::test]
async fn a_failed_lookup_is_retried_whatever_the_host_is_called() {
    struct Down;

    impl Resolve for Down {
        fn resolve(&self, name: Name) -> Resolving {
            let error = io::Error::other(format!("no record for {}", name.as_str()));
            Box::pin(async { Err(error.into()) })
        }
    }
    let client = builder().dns_resolver(Down).build().unwrap();
    assert_eq!(classify(&client, "https://certificate.example").await, ("Connect".into(), 2));
}
