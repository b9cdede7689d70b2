//! mockall's `#[automock]` on an annotated trait.

use async_trait::async_trait;
use method_retry::method_retry;
use mockall::automock;

use crate::Reply;
use crate::support::ApiError;

#[method_retry]
#[automock]
#[async_trait]
trait Boxed {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 3)]
    async fn get(&self, key: &str) -> Reply<usize>;
}

#[method_retry]
#[cfg_attr(test, mockall::automock)]
trait Native {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 3)]
    async fn get(&self, key: &str) -> Reply<usize>;
}

#[tokio::test(start_paused = true)]
async fn a_stub_retries_a_mock() {
    let mut boxed = MockBoxed::new();
    boxed.expect_get().times(3).returning(|_| Err(ApiError::Busy));
    let stub: Box<dyn Boxed> = Box::new(BoxedStub::new(boxed));
    assert_eq!(stub.get("k").await, Err(ApiError::Busy));

    let mut native = MockNative::new();
    native.expect_get().times(3).returning(|_| Err(ApiError::Busy));
    assert_eq!(NativeStub::new(native).get("k").await, Err(ApiError::Busy));
}
