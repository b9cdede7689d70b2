//! What a scope asks of the calls in it.

use std::sync::Arc;
use std::task::Waker;

use super::signal::{Listener, Signal};
use crate::time::{Instant, sooner};

#[derive(Clone, Default)]
pub(crate) struct Limits {
    pub(crate) deadline: Option<Instant>,
    pub(crate) maximum_attempts: Option<u32>,
    pub(crate) skips_waits: bool,
    pub(super) stops: Vec<Arc<Signal>>,
}

impl Limits {
    /// Adds the limits of another scope. None is ever loosened.
    pub(super) fn tighten(&mut self, other: &Self) {
        self.deadline = sooner(self.deadline, other.deadline);
        self.maximum_attempts = sooner(self.maximum_attempts, other.maximum_attempts);
        self.skips_waits |= other.skips_waits;
        for stop in &other.stops {
            if !self.stops.iter().any(|it| Arc::ptr_eq(it, stop)) {
                self.stops.push(stop.clone());
            }
        }
    }

    pub(crate) fn can_stop(&self) -> bool {
        !self.stops.is_empty()
    }

    /// Whether a future given to `stop_on` has completed.
    pub(crate) fn has_stopped(&self) -> bool {
        self.stops.iter().any(|stop| stop.has_fired())
    }

    pub(super) fn start_signals(&self) {
        self.stops.iter().for_each(|stop| _ = stop.has_fired());
    }

    /// Wakes `waker` when that may have changed, until the result is dropped.
    pub(crate) fn listen(&self, waker: &Waker) -> Box<[Listener]> {
        self.stops.iter().map(|stop| stop.listen(waker)).collect()
    }
}
