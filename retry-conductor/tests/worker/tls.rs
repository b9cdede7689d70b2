use std::error::Error;

use method_retry_conductor::{ClientBuilder, RequestError};
use method_retry_conductor_test_server::{Options, Route, TestServer};

use crate::harness::*;

pub async fn mutual_tls() -> TestServer {
    TestServer::start(Options { tls: true, client_certificate: true, ..Options::default() }).await
}

pub fn trusting(server: &TestServer) -> ClientBuilder {
    client(server).root_certificate(server.certificate().unwrap())
}

#[tokio::test]
async fn tls_needs_a_trusted_certificate() {
    let server = TestServer::start(Options { tls: true, ..Options::default() }).await;
    let error = client(&server)
        .request_retry(attempts(1))
        .build()
        .unwrap()
        .log("some-task", "line")
        .await
        .unwrap_err();
    assert!(format!("{:?}", error.source().unwrap()).contains("UnknownIssuer"), "{error:?}");
    assert!(server.exchanges(Route::Other).is_empty());

    server.schedule_copies(10, job());
    let client = trusting(&server).external_output_threshold(0);
    assert_eq!(finish(&server, runner(client, 2, echo())).await.delivered, 10);
    assert_eq!(server.exchanges(Route::Upload).len(), 10);
}

#[tokio::test]
async fn a_server_that_demands_a_client_certificate_gets_it() {
    let server = mutual_tls().await;
    let error = trusting(&server).build().unwrap().log("some-task", "line").await.unwrap_err();
    assert!(matches!(error, RequestError::Connection(_)), "{error:?}");

    let identity = server.client_identity().unwrap();
    let savings: [fn(&str) -> String; 4] = [
        str::to_owned,
        |pem| pem.trim().to_owned(),
        |pem| format!("\u{feff}{}", pem.replace('\n', "\r\n")),
        |pem| format!("Bag Attributes\n    localKeyID: 01\n{pem}\n\n"),
    ];
    let both = [&*identity.key, &identity.certificate].concat();
    let files = savings.map(|save| (save(&identity.certificate), save(&identity.key)));
    for (chain, key) in files.into_iter().chain([(both.clone(), both)]) {
        let client = trusting(&server).client_certificate(chain, key).build().unwrap();
        client.log("some-task", "line").await.unwrap();
    }
    assert_eq!(server.exchanges(Route::Other).len(), 5);
}

#[tokio::test]
async fn a_client_certificate_that_cannot_work_is_refused() {
    let server = mutual_tls().await;
    let identity = server.client_identity().unwrap();
    let (chain, key) = (&*identity.certificate, &*identity.key);
    for (chain, key, problem) in [
        (key, key, "it holds no PEM certificate"),
        (chain, chain, "it holds no PEM private key, or an encrypted one"),
        (
            server.certificate().unwrap(),
            key,
            "the key is not the certificate's, or one of them is damaged",
        ),
    ] {
        let error = client(&server).client_certificate(chain, key).build().unwrap_err();
        assert_eq!(error.to_string(), format!("invalid client_certificate: {problem}"));
    }
}
