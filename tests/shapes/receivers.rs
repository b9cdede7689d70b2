//! Each kind of `self`.

use std::sync::Arc;

use method_retry::method_retry;

use crate::Reply;
use crate::client::{Client, client};
use crate::support::ApiError;

impl Client {
    #[method_retry(initial_interval_secs = 1, options = self.retry, retry_if = Self::is_busy)]
    pub(crate) async fn name(&self) -> Reply<&str> {
        self.flaky.call().await?;
        Ok(&self.name)
    }

    #[method_retry(initial_interval_secs = 1, retry_if = |_| self.calls < 10)]
    pub(crate) async fn count(&mut self) -> Reply<String> {
        struct Inner(u32);
        impl Inner {
            fn get(&self) -> u32 {
                self.0
            }
        }
        use std::fmt::{self, Write as _};

        self.calls += Inner(1).get();
        self.flaky.call().await?;
        let mut text = String::new();
        let written: fmt::Result = write!(text, "{self} {{self}} {} {}", self.calls, self::MARK);
        assert_eq!(written.map(|()| "{self}".len()), Ok(6));
        Ok(text)
    }

    #[method_retry(initial_interval_secs = 1, retry_if = |_| self.name == "c")]
    async fn finish(mut self) -> Reply<Self> {
        self.calls += 1;
        self.flaky.call().await?;
        Ok(self)
    }

    #[method_retry(initial_interval_secs = 1, no_clone = [self])]
    async fn in_place(mut self) -> Reply<u32> {
        self.calls += 1;
        self.flaky.call().await.map(|_| self.calls)
    }

    #[method_retry(initial_interval_secs = 1)]
    async fn shared(self: Arc<Self>) -> Reply<usize> {
        tokio::spawn(async move { self.flaky.call().await }).await.unwrap()
    }

    #[method_retry(initial_interval_ms = 1, options = &self.retry)]
    fn blocking(&mut self, mut list: Vec<u32>) -> Reply<Vec<u32>> {
        self.calls += 1;
        list.push(self.calls);
        self.flaky.hit()?;
        Ok(list)
    }

    #[method_retry(initial_interval_ms = 1)]
    fn blocking_name(&self) -> Reply<&str> {
        self.flaky.hit()?;
        Ok(&self.name)
    }

    fn is_busy(error: &ApiError) -> bool {
        *error == ApiError::Busy
    }
}

const MARK: char = '!';

#[tokio::test(start_paused = true)]
async fn every_receiver_works() {
    assert_eq!(client(2).name().await, Ok("c"));
    assert_eq!(client(2).count().await.unwrap(), "c3 {self} 3 !");
    assert_eq!(client(2).finish().await.unwrap().calls, 1);
    assert_eq!(client(2).in_place().await, Ok(3));
    assert_eq!(Arc::new(client(2)).shared().await, Ok(3));
    assert_eq!(client(2).blocking(vec![0]), Ok(vec![0, 3]));
    assert_eq!(client(2).blocking_name(), Ok("c"));
}

#[tokio::test(start_paused = true)]
async fn a_filter_reads_the_arguments_as_they_are_now() {
    let mut client = client(100);
    assert_eq!(client.count().await, Err(ApiError::Busy));
    assert_eq!(client.calls, 10);
}
