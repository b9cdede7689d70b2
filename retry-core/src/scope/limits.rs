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

    #[inline]
    pub(crate) fn can_stop(&self) -> bool {
        !self.stops.is_empty()
    }

    /// Whether a future given to `stop_on` has completed.
    #[inline]
    pub(crate) fn has_stopped(&self) -> bool {
        self.stops.iter().any(|stop| stop.has_fired())
    }

    /// Polls the signals that are due. One such as `ctrl_c()` hears nothing before its first poll.
    #[inline]
    pub(super) fn advance_signals(&self) {
        self.stops.iter().for_each(|stop| _ = stop.has_fired());
    }

    /// As [`has_stopped`](Self::has_stopped), and if not, has `waker` woken when that may have
    /// changed. `listeners` holds its place until the next call, or until it is dropped.
    pub(crate) fn poll_stopped(&self, listeners: &mut Box<[Listener]>, waker: &Waker) -> bool {
        let is_current = listeners.len() == self.stops.len()
            && self.stops.iter().zip(&*listeners).all(|(stop, it)| stop.will_wake(it, waker));
        if !is_current {
            *listeners = self.stops.iter().map(|stop| stop.listen(waker)).collect();
        }
        self.has_stopped()
    }
}
