//! A scripted operation.

use std::cell::RefCell;
use std::future::pending;
use std::io;
use std::time::Duration;

use method_retry::{RetryOptions, RetryOptionsBuilder, method_retry};
use web_time::Instant;

pub const HOUR: Duration = Duration::from_secs(3600);

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Options that start at `wait` and double.
pub fn every(wait: Duration) -> RetryOptionsBuilder {
    RetryOptions::builder().initial_interval(wait)
}

#[derive(Clone, Copy)]
pub enum Step {
    Fail,
    Hang,
}

/// Takes its steps, one an attempt, and then succeeds with the attempt's number.
pub struct Script {
    steps: Vec<Step>,
    starts: RefCell<Vec<Instant>>,
}

impl Script {
    pub fn new(steps: impl Into<Vec<Step>>) -> Self {
        Self { steps: steps.into(), starts: RefCell::default() }
    }

    pub async fn attempt(&self) -> io::Result<usize> {
        self.starts.borrow_mut().push(Instant::now());
        match self.steps.get(self.attempts() - 1) {
            Some(Step::Fail) => Err(io::ErrorKind::ConnectionReset.into()),
            Some(Step::Hang) => pending().await,
            None => Ok(self.attempts()),
        }
    }

    #[method_retry(initial_interval_ms = 1)]
    pub async fn call(&self) -> io::Result<usize> {
        self.attempt().await
    }

    pub fn attempts(&self) -> usize {
        self.starts.borrow().len()
    }

    /// The time from the start of each attempt to the next.
    pub fn gaps(&self) -> Vec<Duration> {
        self.starts.borrow().windows(2).map(|pair| pair[1] - pair[0]).collect()
    }
}
