//! Cutting an attempt.

use std::io;

use futures_lite::future::yield_now;
use futures_timer::Delay;
use method_retry::{StopReason, method_retry};
use web_time::Instant;

use crate::support::Step::{Fail, Hang};
use crate::support::{HOUR, Script, every, ms};

#[method_retry(initial_interval_ms = 1, attempt_timeout_ms = 20)]
async fn limited(script: &Script) -> io::Result<usize> {
    script.attempt().await
}

#[method_retry(initial_interval_ms = 1, total_timeout_ms = 10)]
async fn busy() -> io::Result<()> {
    loop {
        yield_now().await;
    }
}

#[method_retry(initial_interval_ms = 1, attempt_timeout = HOUR, attempt = attempt)]
async fn slow() -> io::Result<u32> {
    Delay::new(ms(5)).await;
    if attempt.number() < 3 { Err(io::Error::other("")) } else { Ok(attempt.number()) }
}

cases! {
    async fn a_hung_attempt_is_cut_and_retried() {
        let (script, began) = (Script::new([Hang, Fail, Hang]), Instant::now());
        assert_eq!(limited(&script).await.unwrap(), 4);
        assert!(began.elapsed() >= ms(47));
    }

    async fn a_total_timeout_ends_the_call() {
        let (script, began) = (Script::new([Hang]), Instant::now());
        let options = every(ms(1)).total_timeout(ms(30)).build();
        let error = script.call().with_options(&options).await.unwrap_err();
        assert_eq!((error.reason(), error.attempts()), (StopReason::TimedOut, 1));
        assert!(began.elapsed() >= ms(30));
    }

    async fn an_attempt_that_never_idles_is_cut() {
        assert_eq!(busy().await.unwrap_err().kind(), io::ErrorKind::TimedOut);
    }

    async fn a_wait_does_not_inherit_the_timeout_before_it() {
        assert_eq!(slow().await.unwrap(), 3);
    }
}
