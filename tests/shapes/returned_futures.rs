//! Functions that return an async block.

use std::future::Future;
use std::pin::Pin;
use std::sync::Arc;

use method_retry::method_retry;

use crate::Reply;
use crate::client::{Client, client};
use crate::support::Flaky;

#[tokio::test(start_paused = true)]
async fn functions_that_return_futures_work() {
    #[method_retry(initial_interval_secs = 1)]
    fn opaque(flaky: &Flaky) -> impl Future<Output = Reply<usize>> + '_ {
        async move { flaky.call().await }
    }

    #[method_retry(initial_interval_secs = 1)]
    fn boxed(flaky: &Flaky) -> Pin<Box<dyn Future<Output = Reply<usize>> + Send + '_>> {
        Box::pin(async move { flaky.call().await })
    }

    assert_eq!(opaque(&Flaky::new(2)).await, Ok(3));
    assert_eq!(boxed(&Flaky::new(2)).await, Ok(3));
}

impl Client {
    #[method_retry(initial_interval_secs = 1)]
    fn detached(
        &mut self,
        mut text: String,
        _context: &str,
    ) -> Pin<Box<dyn Future<Output = Reply<String>> + Send>> {
        self.calls += 1;
        text.push('!');
        let flaky: Arc<Flaky> = self.flaky.clone();
        let mut text = text + &self.name;
        Box::pin(async move {
            text.push('?');
            flaky.call().await.map(|_| text)
        })
    }

    #[method_retry(initial_interval_secs = 1)]
    async fn lookup(&self, _context: &str, _log: &mut Vec<u8>) -> Reply<&str> {
        self.flaky.call().await.map(|_| &*self.name)
    }
}

#[tokio::test(start_paused = true)]
async fn the_statements_before_a_returned_block_run_once() {
    let mut client = client(2);
    let call = tokio::spawn(client.detached("a".into(), ""));
    assert_eq!((call.await.unwrap().unwrap(), client.calls), ("a!c?".into(), 1));
    assert_eq!(client.lookup("", &mut Vec::new()).await, Ok("c"));
}

#[tokio::test(start_paused = true)]
async fn the_statements_before_a_returned_block_can_track_the_caller() {
    #[track_caller]
    #[method_retry(initial_interval_secs = 1)]
    fn caller(flaky: &Flaky) -> impl Future<Output = Reply<u32>> + '_ {
        let line = std::panic::Location::caller().line();
        async move { flaky.call().await.map(|_| line) }
    }
    assert_eq!(caller(&Flaky::new(1)).await, Ok(line!()));
}
