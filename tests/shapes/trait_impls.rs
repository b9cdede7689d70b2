//! Annotated methods in the impl of a plain trait.

use std::cell::Cell;
use std::future::Future;

use async_trait::async_trait;
use method_retry::{RetryOptions, method_retry};

use crate::Reply;
use crate::client::{Client, Connection, client};
use crate::support::ApiError;

trait Native {
    async fn get(&self, key: &str) -> Reply<usize>;
    fn put(&mut self, value: String) -> impl Future<Output = Reply<usize>> + Send;
}

impl Native for Client {
    #[method_retry(initial_interval_secs = 1)]
    async fn get(&self, key: &str) -> Reply<usize> {
        Ok(self.flaky.call().await? + key.len())
    }

    #[method_retry(initial_interval_secs = 1)]
    async fn put(&mut self, value: String) -> Reply<usize> {
        self.name.push_str(&value);
        self.flaky.call().await
    }
}

#[async_trait]
trait Boxed {
    async fn read(&self, retry: Option<&RetryOptions>) -> Reply<&str>;
    async fn write(&mut self, list: Vec<u8>, pair: (u8, u8), connection: Connection) -> Reply<u32>;
}

#[async_trait]
impl Boxed for Client {
    #[method_retry(initial_interval_secs = 1, options = retry)]
    #[tracing::instrument(skip(retry))]
    async fn read(&self, retry: Option<&RetryOptions>) -> Reply<&str> {
        self.flaky.call().await?;
        Ok(&self.name)
    }

    #[tracing::instrument(skip(connection))]
    #[method_retry(initial_interval_secs = 1, no_clone = [connection])]
    async fn write(
        &mut self,
        mut list: Vec<u8>,
        (a, b): (u8, u8),
        connection: Connection,
    ) -> Reply<u32> {
        list.push(a + b);
        assert_eq!(list, [3]);
        self.calls += 1;
        connection.0.set(connection.0.get() + 10);
        self.flaky.call().await?;
        Ok(self.calls + connection.0.get())
    }
}

#[tokio::test(start_paused = true)]
async fn trait_impls_work() {
    assert_eq!(client(2).get("ab").await, Ok(5));
    let mut native = client(1);
    assert_eq!(native.put("x".into()).await, Ok(2));
    assert_eq!(native.name, "cxx");

    let mut boxed: Box<dyn Boxed + Send> = Box::new(client(2));
    let once = RetryOptions::builder().maximum_attempts(1).build();
    assert_eq!(boxed.read(Some(&once)).await, Err(ApiError::Busy));
    assert_eq!(boxed.write(Vec::new(), (1, 2), Connection(Cell::new(0))).await, Ok(22));
    assert_eq!(client(2).read(None).await, Ok("c"));
}
