//! A server whose replies are written out in advance.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use method_retry::{Hedge, method_retry};
use tokio::time::{Instant, sleep};

use crate::support::{ApiError, ms};

/// How many milliseconds a reply takes, and its error if it has one.
pub type Reply = (u64, Option<ApiError>);

pub const HANGS: Reply = ok(1_000_000);

pub const fn ok(millis: u64) -> Reply {
    (millis, None)
}

pub fn fails(millis: u64, error: ApiError) -> Reply {
    (millis, Some(error))
}

/// Gives every attempt a copy after 10 ms.
pub fn eager() -> Hedge {
    Hedge::after(ms(10)).extra_load(1.0)
}

#[method_retry(
    initial_interval_ms = 100,
    maximum_attempts = 2,
    do_not_retry = [ApiError::NotFound],
    hedge = hedge,
)]
pub async fn fetch(hedge: &Hedge, script: &Script) -> Result<usize, ApiError> {
    script.call().await
}

pub struct Script {
    replies: Vec<Reply>,
    created: Instant,
    starts: Mutex<Vec<u128>>,
    running: AtomicUsize,
}

impl Script {
    pub fn new(replies: impl Into<Vec<Reply>>) -> Self {
        let (replies, created) = (replies.into(), Instant::now());
        Self { replies, created, starts: Mutex::default(), running: 0.into() }
    }

    /// A success gives the number of its request, from 1.
    pub async fn call(&self) -> Result<usize, ApiError> {
        struct Running<'a>(&'a AtomicUsize);

        impl Drop for Running<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, SeqCst);
            }
        }

        self.starts.lock().unwrap().push(self.elapsed());
        let number = self.starts.lock().unwrap().len();
        self.running.fetch_add(1, SeqCst);
        let _running = Running(&self.running);
        let (millis, error) = self.replies[number - 1].clone();
        sleep(ms(millis)).await;
        error.map_or(Ok(number), Err)
    }

    /// When each request started, in milliseconds.
    pub fn starts(&self) -> Vec<u128> {
        self.starts.lock().unwrap().clone()
    }

    pub fn running(&self) -> usize {
        self.running.load(SeqCst)
    }

    pub fn elapsed(&self) -> u128 {
        self.created.elapsed().as_millis()
    }
}

/// Makes one call whose copies take `first` and `second` milliseconds. Says whether it had both.
pub async fn is_copied(hedge: &Hedge, first: u64, second: u64) -> bool {
    let script = Script::new([ok(first), ok(second)]);
    hedge.run(|| script.call()).await.unwrap();
    script.starts().len() == 2
}
