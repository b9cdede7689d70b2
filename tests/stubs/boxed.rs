//! Traits under `#[async_trait]`.

use std::future::Future;
use std::sync::Arc;

use async_trait::async_trait;
use method_retry::method_retry;

use crate::Reply;
use crate::support::{Flaky, every};

#[method_retry]
#[async_trait]
trait Above: Send + Sync {
    #[method_retry(initial_interval_secs = 1)]
    async fn get(&self, key: &str) -> Reply<usize>;

    async fn name(&self) -> &str {
        "above"
    }

    fn detached(&self) -> std::pin::Pin<Box<dyn Future<Output = Reply<u8>> + Send>> {
        Box::pin(async { Ok(1) })
    }

    async fn other(&self, key: String) -> Reply<usize> {
        self.get(&key).await
    }
}

#[async_trait]
#[method_retry]
trait Below<K: Clone + Send + 'static> {
    #[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 1)]
    async fn put(&mut self, key: K) -> Reply<usize>;
}

#[async_trait]
impl Above for Flaky {
    async fn get(&self, _: &str) -> Reply<usize> {
        self.call().await
    }
}

#[async_trait]
impl Below<u8> for Flaky {
    async fn put(&mut self, _: u8) -> Reply<usize> {
        self.call().await
    }
}

#[tokio::test(start_paused = true)]
async fn async_trait_works_on_either_side_and_around_arc_dyn() {
    let shared = || -> Arc<dyn Above> { Arc::new(Flaky::new(2)) };
    let stub: AboveStub<Arc<dyn Above>> = AboveStub::new(shared());
    let stub: Arc<dyn Above> = Arc::new(stub.clone());
    assert_eq!(tokio::spawn(async move { stub.get("k").await }).await.unwrap(), Ok(3));
    let stub = AboveStub::builder(shared()).options(&every(1).build()).build();
    assert_eq!(stub.unwrap().other("k".into()).await, Ok(3));
    let stub = AboveStub::new(shared());
    assert_eq!((stub.name().await, stub.detached().await), ("above", Ok(1)));
    assert_eq!(BelowStub::new(Flaky::new(2)).put(1).await, Ok(3));
}
