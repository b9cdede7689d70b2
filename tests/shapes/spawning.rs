//! A call is `Send` where a plain `async fn` would be.

use std::cell::Cell;
use std::error::Error;
use std::sync::Arc;

use method_retry::method_retry;

use crate::Reply;
use crate::client::client;
use crate::support::{Flaky, every};

#[tokio::test(start_paused = true)]
async fn calls_can_be_spawned() {
    #[method_retry(initial_interval_secs = 1)]
    async fn not_sync(flaky: Arc<Flaky>, cell: Cell<u8>) -> Reply<u8> {
        flaky.call().await.map(|_| cell.get())
    }

    #[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 5)]
    async fn not_send(flaky: Arc<Flaky>) -> Result<usize, Box<dyn Error>> {
        Ok(flaky.call().await?)
    }

    let flaky = || Arc::new(Flaky::new(1));
    assert_eq!(tokio::spawn(not_sync(flaky(), Cell::new(7))).await.unwrap(), Ok(7));
    let overridden = not_sync(flaky(), Cell::new(7)).with_options(&every(5).build());
    assert_eq!(tokio::spawn(overridden).await.unwrap().unwrap(), 7);
    let task = tokio::spawn(async move { not_send(flaky()).await.ok() });
    assert_eq!(task.await.unwrap(), Some(2));
    let task = tokio::spawn(async {
        let mut client = client(1);
        client.count().await?;
        client.count().detailed().await.unwrap();
        client.name().await.map(str::to_owned)
    });
    assert_eq!(task.await.unwrap().unwrap(), "c");
}
