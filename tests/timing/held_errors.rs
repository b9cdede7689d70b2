//! No error lives into the next attempt, which may need what it holds.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Instant;

use method_retry::{Failure, RetryOptionsBuilder, StopReason, method_retry, retry, retry_blocking};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::support::{every, ms, secs};

#[derive(Debug, Failure)]
struct Failed {
    _connection: OwnedSemaphorePermit,
}

/// Fails with the pool's only connection, and panics if an earlier error still has it.
fn query(pool: &Arc<Semaphore>) -> Result<(), Failed> {
    Err(Failed { _connection: pool.clone().try_acquire_owned().unwrap() })
}

#[method_retry(initial_interval_ms = 1, maximum_attempts = 3)]
async fn annotated(pool: &Arc<Semaphore>) -> Result<(), Failed> {
    query(pool)
}

fn three() -> RetryOptionsBuilder {
    every(1).maximum_attempts(3)
}

#[tokio::test(start_paused = true)]
async fn the_only_connection_is_free_for_the_next_attempt() {
    let (pool, hour) = (Arc::new(Semaphore::new(1)), secs(3600));
    for options in [
        three(),
        three().expiration(hour),
        three().total_timeout(hour),
        three().attempt_timeout(hour),
    ] {
        let options = options.build();
        assert_eq!(annotated(&pool).with_options(&options).await.unwrap_err().attempts(), 3);
        assert_eq!(retry(&options, || async { query(&pool) }).await.unwrap_err().attempts(), 3);
    }
    let error = retry_blocking(&three().total_timeout(hour).build(), || query(&pool)).unwrap_err();
    assert_eq!(error.reason(), StopReason::MaximumAttempts);
}

#[tokio::test(start_paused = true)]
async fn it_is_free_during_a_wait_where_the_call_cannot_end() {
    let pool = Arc::new(Semaphore::new(1));
    for options in [every(9000), every(9000).attempt_timeout(secs(5))] {
        let mut call = std::pin::pin!(annotated(&pool).with_options(&options.build()));
        tokio::time::timeout(secs(1), &mut call).await.unwrap_err();
        assert_eq!(pool.available_permits(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn it_is_free_for_map_aborted_when_time_runs_out_in_a_wait() {
    #[method_retry(
        initial_interval_secs = 1,
        expiration_secs = 9,
        total_timeout_secs = 5,
        map_aborted = |_| query(pool).unwrap_err()
    )]
    async fn limited(pool: &Arc<Semaphore>) -> Result<(), Failed> {
        query(pool)
    }
    let pool = Arc::new(Semaphore::new(1));
    let mut call = std::pin::pin!(limited(&pool).detailed());
    tokio::time::timeout(ms(1), &mut call).await.unwrap_err();
    assert_eq!(pool.available_permits(), 0);
    tokio::time::advance(secs(6)).await;
    assert_eq!(call.await.unwrap_err().reason(), StopReason::TimedOut);
}

#[test]
fn the_time_that_it_takes_to_drop_is_not_the_next_attempts() {
    /// Takes a while to close, and notes when it has.
    struct Slow<'a>(&'a Cell<Option<Instant>>);

    impl Drop for Slow<'_> {
        fn drop(&mut self) {
            std::thread::sleep(ms(5));
            self.0.set(Some(Instant::now()));
        }
    }

    /// Gives a time that is no earlier than the second attempt's deadline.
    #[method_retry(initial_interval_ms = 0, expiration_secs = 900, attempt_timeout_secs = 60, attempt = attempt)]
    fn deadline(closed: &Cell<Option<Instant>>) -> Result<Instant, Slow<'_>> {
        let left = attempt.timeout().unwrap();
        if attempt.number() == 1 { Err(Slow(closed)) } else { Ok(Instant::now() + left) }
    }
    let closed = Cell::new(None);
    assert!(deadline(&closed).ok().unwrap() >= closed.get().unwrap() + secs(60));
}
