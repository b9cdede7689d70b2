use std::sync::atomic::{AtomicU64, Ordering};

/// What a [`Runner`](crate::Runner) did, from its start to the end of its shutdown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Results that the server accepted, of any status.
    pub delivered: u64,
    /// Results that went to [`on_error_update`](crate::Worker::on_error_update).
    pub undelivered: u64,
    /// Tasks that had no result yet when the grace period ran out, and were cancelled.
    pub interrupted: u64,
    /// Polls that the server refused, or whose retries ran out.
    pub failed_polls: u64,
    /// Whether the grace period ran out with a poll, task or update still under way.
    pub grace_period_expired: bool,
}

#[derive(Default)]
pub(super) struct Counter(AtomicU64);

impl Counter {
    pub(super) fn increment(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub(super) struct Tally {
    pub(super) delivered: Counter,
    pub(super) undelivered: Counter,
    pub(super) interrupted: Counter,
    pub(super) failed_polls: Counter,
}

impl Tally {
    pub(super) fn summary(&self, grace_period_expired: bool) -> Summary {
        Summary {
            delivered: self.delivered.get(),
            undelivered: self.undelivered.get(),
            interrupted: self.interrupted.get(),
            failed_polls: self.failed_polls.get(),
            grace_period_expired,
        }
    }
}
