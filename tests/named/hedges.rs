//! A hedged function under a config.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use method_retry::{Hedge, method_retry};
use tokio::time::sleep;

use crate::support::{ApiError, ms};
use crate::{Reply, start_with};

/// The first copy fails after 20 ms, and a second, sent at 10 ms, succeeds at 60 ms.
#[method_retry(
    name = "hedged::fetch",
    initial_interval_ms = 100,
    maximum_attempts = 1,
    hedge = Hedge::after(ms(10)).extra_load(1.0)
)]
async fn fetch(copies: &AtomicUsize) -> Reply {
    let copy = copies.fetch_add(1, Relaxed) + 1;
    sleep(ms(if copy == 1 { 20 } else { 50 })).await;
    if copy == 1 { Err(ApiError::Busy) } else { Ok(copy) }
}

#[tokio::test(start_paused = true)]
async fn the_config_judges_each_copy_and_can_rule_one_out() {
    let cases = [
        ("", Ok(2), 2),
        ("hedged: { do_not_retry: [Busy] }", Err(ApiError::Busy), 2),
        ("hedged: { expiration: 5ms }", Err(ApiError::Busy), 1),
    ];
    for (file, result, sent) in cases {
        let (_turn, copies) = (start_with(file).await, AtomicUsize::new(0));
        assert_eq!((fetch(&copies).await, copies.load(Relaxed)), (result, sent), "{file}");
    }
}
