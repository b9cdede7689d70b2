//! An error type and a scripted operation that the tests share.

#![allow(dead_code)]

use std::sync::Mutex;
use std::time::Duration;

use method_retry::{Aborted, Failure, RetryOptions, RetryOptionsBuilder};
use tokio::time::{Instant, sleep};

#[derive(Clone, Debug, PartialEq, thiserror::Error, Failure)]
pub enum ApiError {
    #[error("busy")]
    Busy,
    #[error("no such user")]
    NotFound,
    #[error("status {0}")]
    Status(u16),
    #[error("database error {code}")]
    Db { code: u32, table: String },
    #[error("corrupt record")]
    #[failure(non_retryable)]
    Corrupt,
    #[error("called off")]
    #[failure(cancelled)]
    CalledOff,
    #[error("slow down")]
    #[failure(retry_after = 0)]
    Throttled(Duration),
    #[error(transparent)]
    Aborted(#[from] Aborted),
}

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// Options that start at `millis` and double.
pub fn every(millis: u64) -> RetryOptionsBuilder {
    RetryOptions::builder().initial_interval(ms(millis))
}

/// An operation that fails a number of times, and records when each attempt starts.
#[derive(Debug)]
pub struct Flaky {
    failures: usize,
    error: ApiError,
    takes: Duration,
    created: Instant,
    starts: Mutex<Vec<Duration>>,
}

impl Flaky {
    pub fn new(failures: usize) -> Self {
        Self {
            failures,
            error: ApiError::Busy,
            takes: Duration::ZERO,
            created: Instant::now(),
            starts: Mutex::default(),
        }
    }

    pub fn always() -> Self {
        Self::new(usize::MAX)
    }

    pub fn with(self, error: ApiError) -> Self {
        Self { error, ..self }
    }

    /// Each async attempt takes this long.
    pub fn taking(self, takes: Duration) -> Self {
        Self { takes, ..self }
    }

    /// One attempt. A success gives its number.
    pub fn hit(&self) -> Result<usize, ApiError> {
        let mut starts = self.starts.lock().unwrap();
        starts.push(self.created.elapsed());
        if starts.len() > self.failures { Ok(starts.len()) } else { Err(self.error.clone()) }
    }

    pub async fn call(&self) -> Result<usize, ApiError> {
        let result = self.hit();
        if !self.takes.is_zero() {
            sleep(self.takes).await;
        }
        result
    }

    pub fn attempts(&self) -> usize {
        self.starts.lock().unwrap().len()
    }

    /// When each attempt started, in milliseconds.
    pub fn starts(&self) -> Vec<u128> {
        let starts = self.starts.lock().unwrap();
        starts.iter().map(Duration::as_millis).collect()
    }

    /// The waits between attempts that were not cut, in milliseconds.
    pub fn waits(&self) -> Vec<u128> {
        let gap = |pair: &[u128]| pair[1] - pair[0] - self.takes.as_millis();
        self.starts().windows(2).map(gap).collect()
    }

    pub fn elapsed(&self) -> u128 {
        self.created.elapsed().as_millis()
    }
}
