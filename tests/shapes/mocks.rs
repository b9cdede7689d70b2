//! mockall's `#[automock]` on an `impl` block with annotated methods.

use async_trait::async_trait;
use method_retry::method_retry;
use mockall::automock;

use crate::Reply;
use crate::support::{ApiError, Flaky, every};

struct Gateway(Flaky);

#[method_retry]
#[automock]
impl Gateway {
    #[method_retry(initial_interval_secs = 1)]
    async fn get(&self, key: &str) -> Reply<usize> {
        Ok(self.0.call().await? + key.len())
    }

    #[method_retry(initial_interval_ms = 1)]
    #[tracing::instrument(skip(self))]
    fn blocking(&self) -> Reply<usize> {
        self.0.hit()
    }
}

#[tokio::test(start_paused = true)]
async fn the_type_retries_and_its_mock_does_not() {
    let gateway = Gateway(Flaky::new(2));
    assert_eq!(gateway.get("k").with_options(&every(5).build()).await.unwrap(), 4);
    assert_eq!(gateway.0.waits(), [5, 10]);
    assert_eq!(Gateway(Flaky::new(2)).blocking(), Ok(3));

    let mut mock = MockGateway::new();
    mock.expect_get().times(1).returning(|_| Err(ApiError::Busy));
    assert_eq!(mock.get("k").await, Err(ApiError::Busy));
}

#[async_trait]
trait Source {
    async fn read(&self) -> Reply<usize>;
}

struct Remote(Flaky);

#[method_retry]
#[automock]
#[async_trait]
impl Source for Remote {
    #[method_retry(initial_interval_secs = 1)]
    async fn read(&self) -> Reply<usize> {
        self.0.call().await
    }
}

#[tokio::test(start_paused = true)]
async fn the_impl_of_a_trait_can_be_mocked() {
    assert_eq!(Remote(Flaky::new(2)).read().await, Ok(3));
    let mut mock = MockRemote::new();
    mock.expect_read().times(1).returning(|| Err(ApiError::Busy));
    assert_eq!(mock.read().await, Err(ApiError::Busy));
}

#[test]
fn the_mock_may_be_configured_out() {
    struct Local(Flaky);

    #[method_retry]
    #[cfg_attr(not(test), automock)]
    impl Local {
        #[method_retry(initial_interval_ms = 1)]
        fn read(&self) -> Reply<usize> {
            self.0.hit()
        }
    }

    assert_eq!(Local(Flaky::new(2)).read(), Ok(3));
}
