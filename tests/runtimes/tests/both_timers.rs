//! With both features on, the timer is that of the executor which polls the call.

#![cfg(all(feature = "tokio", feature = "futures-timer"))]

use std::io;
use std::pin::pin;
use std::time::Duration;

use futures_lite::future::poll_once;
use method_retry::{RetryOptions, method_retry};
use tokio::runtime::{Builder, Runtime};

#[method_retry(initial_interval_secs = 3600, attempt = attempt)]
async fn fails_once() -> io::Result<u32> {
    if attempt.number() == 1 { Err(io::Error::other("busy")) } else { Ok(attempt.number()) }
}

fn paused() -> Runtime {
    Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
}

#[test]
fn inside_tokio_a_wait_follows_the_paused_clock() {
    paused().block_on(async {
        let began = tokio::time::Instant::now();
        assert_eq!(fails_once().await.unwrap(), 2);
        assert_eq!(began.elapsed().as_secs(), 3600);
    });
}

#[test]
fn a_wait_outlives_the_runtime_that_it_began_in() {
    let options = RetryOptions::builder().initial_interval(Duration::from_millis(20)).build();
    let mut call = pin!(fails_once().with_options(&options));
    assert!(paused().block_on(poll_once(&mut call)).is_none());
    assert_eq!(smol::block_on(call).unwrap(), 2);
}
