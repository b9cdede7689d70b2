//! The manual's recipe for a POST that must not arrive twice.

use method_retry::method_retry;
use reqwest::redirect::Policy;
use reqwest::{Client, Response};

use super::builder;
use crate::socket::{Server, refusing};

#[method_retry(initial_interval_ms = 1, maximum_attempts = 5, retry_if = reqwest::Error::is_connect)]
async fn notify(client: &Client, url: &str) -> reqwest::Result<Response> {
    client.post(url).send().await?.error_for_status()
}

fn client() -> Client {
    builder().redirect(Policy::none()).build().unwrap()
}

#[tokio::test]
async fn a_post_that_is_redirected_to_a_dead_target_arrives_once() {
    let (_socket, target) = refusing();
    for status in [301, 302, 303, 307, 308] {
        let reply = format!("HTTP/1.1 {status} Moved\r\nlocation: http://{target}\r\n\r\n");
        let server = Server::replying(reply).await;
        let response = notify(&client(), &server.url("http")).await.unwrap();
        assert_eq!((response.status().as_u16(), server.connections()), (status, 1));
    }
}

#[tokio::test]
async fn a_post_is_repeated_only_if_it_was_never_sent() {
    for server in [Server::resetting().await, Server::replying("HTTP/1.1 503 No\r\n\r\n").await] {
        notify(&client(), &server.url("http")).await.unwrap_err();
        assert_eq!(server.connections(), 1);
    }
    let (_socket, closed) = refusing();
    let error = notify(&client(), &format!("http://{closed}")).detailed().await.unwrap_err();
    assert_eq!(error.attempts(), 5);
}
