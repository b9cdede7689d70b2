//! Calls through reqwest.

mod bodies;
mod connections;
mod hints;
mod idempotency;
mod statuses;

use method_retry::http::ResponseExt;
use method_retry::{Failure, method_retry, retry};
use reqwest::{Client, ClientBuilder};

use crate::support::every;

fn builder() -> ClientBuilder {
    crate::tls::install_provider();
    Client::builder().no_proxy().tls_certs_only([])
}

fn client() -> Client {
    builder().build().unwrap()
}

#[method_retry(initial_interval_ms = 1, maximum_attempts = 3)]
async fn fetch(url: &str) -> anyhow::Result<String> {
    Ok(client().get(url).send().await?.error_for_retry()?.text().await?)
}

/// The failure type of a reqwest error, and how often it was attempted out of two.
async fn classify(client: &Client, url: &str) -> (String, u32) {
    let json = || async { client.get(url).send().await?.error_for_status()?.json::<u8>().await };
    let error = retry(&every(1).maximum_attempts(2).build(), json).await.unwrap_err();
    (error.last_error().unwrap().failure_type().to_owned(), error.attempts())
}
