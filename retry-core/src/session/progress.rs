//! How a body tells its call that it has made progress.
//!
//! An `Attempt` is `Copy` and may outlive its call, so it can only refer to a flag that is never
//! freed. A call takes a flag from a pool and gives it back, so there are never more flags than
//! the most calls that ran at once.
//!
//! A flag is a counter, and odd means "progressed". Each attempt moves it on to a new even number,
//! and can mark it only while it still holds that number. So a stale `Attempt` marks nothing.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

static POOL: Mutex<Vec<&'static AtomicU64>> = Mutex::new(Vec::new());

/// A call's flag.
pub struct Progress(&'static AtomicU64);

/// Lets one attempt mark the flag. The number is the flag's value when that attempt began.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Marker(&'static AtomicU64, u64);

impl Default for Progress {
    fn default() -> Self {
        let free = POOL.lock().unwrap_or_else(PoisonError::into_inner).pop();
        Self(free.unwrap_or_else(|| Box::leak(Box::default())))
    }
}

impl Progress {
    /// Clears the flag for a new attempt.
    pub(crate) fn marker(&self) -> Marker {
        let clear = (self.0.load(Relaxed) | 1) + 1;
        self.0.store(clear, Relaxed);
        Marker(self.0, clear)
    }

    /// For another copy of the running attempt.
    pub(crate) fn same_marker(&self) -> Marker {
        Marker(self.0, self.0.load(Relaxed) & !1)
    }

    pub(crate) fn is_marked(&self) -> bool {
        self.0.load(Relaxed) & 1 == 1
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        POOL.lock().unwrap_or_else(PoisonError::into_inner).push(self.0);
    }
}

impl Marker {
    pub(super) fn mark(self) {
        let Self(flag, clear) = self;
        _ = flag.compare_exchange(clear, clear + 1, Relaxed, Relaxed);
    }
}
