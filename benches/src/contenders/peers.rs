//! The operation under each peer, as its own documentation would write it.

use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};
use retry_if::ExponentialBackoffConfig;
use tokio::time::{sleep, timeout};

use crate::work::{
    ATTEMPT_TIMEOUT, ATTEMPTS, CAP, Fault, Reply, Script, TOTAL_TIMEOUT, WAIT, attempt, work,
};

/// Retries the future `$attempt` with one peer, starting from a wait of `$wait`.
macro_rules! retried {
    (backon, $wait:expr, $attempt:expr) => {
        backon::Retryable::retry(|| $attempt, $crate::contenders::peers::backon_schedule($wait))
            .await
    };
    (tokio_retry, $wait:expr, $attempt:expr) => {{
        // This strategy raises its base to the power of the attempt, and multiplies by the factor.
        let schedule = tokio_retry::strategy::ExponentialBackoff::from_millis(2);
        let schedule = schedule.factor(u64::from($wait.subsec_millis()) / 2).max_delay(CAP);
        tokio_retry::Retry::start(schedule.take(ATTEMPTS as usize - 1), || $attempt).await
    }};
    (tryhard, $wait:expr, $attempt:expr) => {{
        let retry = tryhard::retry_fn(|| $attempt).retries(ATTEMPTS - 1);
        retry.exponential_backoff($wait).max_delay(CAP).await
    }};
}
pub(crate) use retried;

/// Writes each peer's function. One attempt is the future `$attempt`, or inline, `$body`.
macro_rules! peers {
    ($module:ident, $wait:expr, |$script:ident| $attempt:expr, $body:expr) => {
        pub mod $module {
            use super::*;

            pub async fn by_hand<const BYTES: usize>($script: &Script) -> Reply {
                let (mut attempt, mut wait) = (1, $wait);
                loop {
                    match $body {
                        Err(_) if attempt < ATTEMPTS => {}
                        result => return result,
                    }
                    sleep(wait).await;
                    (attempt, wait) = (attempt + 1, CAP.min(wait * 2));
                }
            }

            pub async fn backon<const BYTES: usize>($script: &Script) -> Reply {
                retried!(backon, $wait, $attempt)
            }

            pub async fn tokio_retry<const BYTES: usize>($script: &Script) -> Reply {
                retried!(tokio_retry, $wait, $attempt)
            }

            pub async fn tryhard<const BYTES: usize>($script: &Script) -> Reply {
                retried!(tryhard, $wait, $attempt)
            }

            const SCHEDULE: ExponentialBackoffConfig = ExponentialBackoffConfig {
                max_retries: ATTEMPTS - 1,
                t_wait: $wait,
                backoff: 2.0,
                t_wait_max: None,
                backoff_max: Some(CAP),
            };

            #[expect(clippy::cast_possible_wrap, reason = "in its expansion")]
            #[retry_if::retry(SCHEDULE, failed)]
            pub async fn retry_if<const BYTES: usize>($script: &Script) -> Reply {
                $body
            }
        }
    };
}

peers! { plain, WAIT, |script| work::<BYTES>(script), attempt!(script) }
peers! { zero_wait, Duration::ZERO, |script| work::<BYTES>(script), attempt!(script) }
peers! {
    timed, WAIT,
    |script| within(ATTEMPT_TIMEOUT, || work::<BYTES>(script)),
    timeout(ATTEMPT_TIMEOUT, work::<BYTES>(script)).await.unwrap_or(Err(Fault::TimedOut))
}

/// Takes a closure so that the future is stored once.
pub async fn within<F: Future<Output = Reply>>(
    limit: Duration,
    start: impl FnOnce() -> F,
) -> Reply {
    timeout(limit, start()).await.unwrap_or(Err(Fault::TimedOut))
}

pub fn within_total<F: Future<Output = Reply>>(
    start: impl FnOnce() -> F,
) -> impl Future<Output = Reply> {
    within(TOTAL_TIMEOUT, start)
}

fn failed(reply: &Reply) -> bool {
    reply.is_err()
}

#[inline]
pub fn backon_schedule(wait: Duration) -> ExponentialBuilder {
    (ExponentialBuilder::new().with_min_delay(wait).with_max_delay(CAP))
        .with_max_times(ATTEMPTS as usize - 1)
}

pub fn blocking_backon(script: &Script) -> Reply {
    (|| script.outcome()).retry(backon_schedule(Duration::ZERO)).call()
}

pub fn blocking_by_hand(script: &Script) -> Reply {
    let mut attempt = 1;
    loop {
        match script.outcome() {
            Err(_) if attempt < ATTEMPTS => attempt += 1,
            result => return result,
        }
        std::thread::yield_now();
    }
}

/// The same schedule as a policy for `tower::retry`.
#[derive(Clone)]
pub struct TowerPolicy {
    attempt: u32,
    wait: Duration,
}

pub const TOWER_POLICY: TowerPolicy = TowerPolicy { attempt: 1, wait: WAIT };

impl<R: Clone> tower::retry::Policy<R, u64, Fault> for TowerPolicy {
    type Future = tokio::time::Sleep;

    fn retry(&mut self, _: &mut R, result: &mut Reply) -> Option<Self::Future> {
        if result.is_ok() || self.attempt == ATTEMPTS {
            return None;
        }
        let wait = self.wait;
        (self.attempt, self.wait) = (self.attempt + 1, CAP.min(wait * 2));
        Some(sleep(wait))
    }

    fn clone_request(&mut self, request: &R) -> Option<R> {
        Some(request.clone())
    }
}
