//! Retrying a value that is not ready.

use method_retry::method_retry;

use crate::support::{ApiError, Flaky};

#[tokio::test(start_paused = true)]
async fn polling_retries_a_value_and_returns_the_last() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 4, retry_while = |count| *count < wanted)]
    async fn poll(flaky: &Flaky, wanted: usize) -> Result<usize, ApiError> {
        flaky.call().await
    }
    assert_eq!(poll(&Flaky::new(1), 3).await, Ok(3));
    assert_eq!(poll(&Flaky::new(0), 9).await, Ok(4));
    assert_eq!(poll(&Flaky::new(0), 9).detailed().await.unwrap(), 4);
    assert_eq!(poll(&Flaky::always(), 9).await, Err(ApiError::Busy));
    assert!(poll(&Flaky::new(0), 0).policy().unwrap().has_retry_while());
}
