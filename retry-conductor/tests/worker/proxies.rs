use method_retry_conductor_test_server::{Options, TestProxy, TestServer};

use crate::auth::KEY;
use crate::harness::*;
use crate::tls::trusting;

#[tokio::test]
async fn plain_requests_go_through_the_proxy_with_its_password() {
    let server = server().await;
    let proxy = TestProxy::start(&server).await;
    server.schedule(job());
    let client = client(&server).proxy(format!("http://me:p%40ss@{}", proxy.address()));
    assert_eq!(finish(&server, runner(client, 1, echo())).await.delivered, 1);

    let heads = proxy.heads();
    assert_eq!(heads.len(), server.connections());
    assert!(heads[0].starts_with(&format!("GET {}/tasks/poll/", server.url())), "{heads:?}");
    assert!(heads[0].contains("Basic bWU6cEBzcw=="), "{heads:?}");
}

#[tokio::test]
async fn tls_is_tunnelled_and_the_proxy_sees_no_token() {
    let options = Options { tls: true, credentials: Some(KEY), ..Options::default() };
    let server = TestServer::start(options).await;
    let proxy = TestProxy::start(&server).await;
    server.schedule(job());
    let client = trusting(&server).credentials(KEY.0, KEY.1).proxy(proxy.address().to_string());
    assert_eq!(finish(&server, runner(client, 1, echo())).await.delivered, 1);

    let heads = proxy.heads();
    assert_eq!(heads.len(), server.connections());
    assert!(heads.iter().all(|head| head.starts_with("CONNECT ") && !head.contains("secret")));
}
