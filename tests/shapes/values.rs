//! Constant expressions as the values of fields.

use std::time::Duration;

use method_retry::method_retry;

use crate::Reply;
use crate::support::Flaky;

mod limits {
    pub const N: u32 = 3;
}

#[tokio::test(start_paused = true)]
async fn a_value_may_share_a_name_with_a_parameter() {
    const WAIT: Duration = Duration::from_secs(2);

    #[method_retry(
        initial_interval_secs = Duration::as_secs(&WAIT),
        maximum_attempts = limits::N,
        backoff_coefficient = { let limits = 3; limits * limits },
    )]
    async fn run<const N: usize>(limits: [&Flaky; N]) -> Reply<usize> {
        limits[0].call().await
    }

    let flaky = Flaky::always();
    run([&flaky]).await.unwrap_err();
    assert_eq!(flaky.waits(), [2000, 18000]);
}
