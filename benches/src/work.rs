//! The operation that every contender retries, and the schedule they all use.

use std::future::poll_fn;
use std::hint::black_box;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;
use std::time::Duration;

use method_retry::{Aborted, Failure};

pub const ATTEMPTS: u32 = 5;
pub const WAIT: Duration = Duration::from_millis(10);
pub const CAP: Duration = Duration::from_secs(1);
pub const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(5);
pub const TOTAL_TIMEOUT: Duration = Duration::from_secs(50);

#[derive(Debug, Failure)]
pub enum Fault {
    Busy,
    TimedOut,
}

impl From<Aborted> for Fault {
    fn from(_: Aborted) -> Self {
        Self::TimedOut
    }
}

pub type Reply = Result<u64, Fault>;

#[derive(Clone, Copy, PartialEq)]
pub enum Scenario {
    /// The first attempt succeeds without waiting.
    Ready,
    /// The first attempt yields once, as real I/O does, and succeeds.
    Pending,
    /// Three attempts fail, and the fourth succeeds.
    ThreeFailures,
}

/// What the attempts of a call will do.
pub struct Script {
    scenario: Scenario,
    failures_left: AtomicU32,
}

impl Script {
    pub const fn new(scenario: Scenario) -> Self {
        Self { scenario, failures_left: AtomicU32::new(3) }
    }

    #[inline]
    pub fn pause(&self) -> impl Future<Output = ()> + use<> {
        let mut yields = self.scenario == Scenario::Pending;
        poll_fn(move |cx| {
            if std::mem::take(&mut yields) {
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
            Poll::Ready(())
        })
    }

    #[inline(never)]
    pub fn outcome(&self) -> Reply {
        if self.scenario != Scenario::ThreeFailures {
            return Ok(black_box(7));
        }
        let left = self.failures_left.load(Relaxed);
        self.failures_left.store(left.checked_sub(1).unwrap_or(3), Relaxed);
        if left == 0 { Ok(7) } else { Err(Fault::Busy) }
    }
}

/// The body of one attempt, whose future holds `BYTES` of state. It is a macro so that each
/// contender can have it as the body of its own function.
macro_rules! attempt {
    ($script:expr) => {{
        let state = [0_u8; BYTES];
        $script.pause().await;
        std::hint::black_box(&state);
        $script.outcome()
    }};
}
pub(crate) use attempt;

/// The function without retries.
pub async fn work<const BYTES: usize>(script: &Script) -> Reply {
    attempt!(script)
}
