//! How a body tells its call that it has made progress.
//!
//! An `Attempt` is `Copy` and may be sent anywhere, so it cannot own a flag. Flags are therefore
//! never freed: a call borrows one from a pool. A flag holds an even number that changes with each
//! attempt, and a mark adds one to it, so that a mark from an old attempt does nothing.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

static POOL: Mutex<Vec<&'static AtomicU64>> = Mutex::new(Vec::new());

/// A call's flag.
pub struct Progress(&'static AtomicU64);

/// Lets one attempt mark the flag.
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
