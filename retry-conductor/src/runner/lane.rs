use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use tokio::sync::Semaphore;

use super::WorkerOptions;
use super::leases::LeaseGuard;
use super::run::Run;
use super::settings::Settings;
use crate::task::Claim;
use crate::{InvalidSetting, Worker};

/// One worker at work: what its poller and its slots share.
pub(super) struct Lane<W> {
    pub(super) worker: W,
    pub(super) run: Arc<Run>,
    pub(super) settings: Settings,
    /// One for each task that may be claimed, reserved before the poll.
    pub(super) tickets: Arc<Semaphore>,
    /// One for each task that may be under way, held until its result is delivered.
    pub(super) slots: Semaphore,
    /// Whether the last claim suggests that more tasks are queued. Asking an empty queue for the
    /// next task would hold an update's reply back.
    pub(super) has_backlog: AtomicBool,
    /// How many claimed tasks have no ticket yet, because a poll brought more than it asked for.
    pub(super) surplus: AtomicUsize,
}

/// A claim whose lease is being kept.
pub(super) struct Held {
    pub(super) claim: Claim,
    pub(super) lease: Option<LeaseGuard>,
}

impl<W: Worker> Lane<W> {
    pub(super) fn new(
        worker: W,
        options: WorkerOptions,
        run: Arc<Run>,
    ) -> Result<Self, InvalidSetting> {
        let settings = Settings::new(&worker, options, &run)?;
        Ok(Self {
            worker,
            run,
            tickets: Arc::new(Semaphore::new(settings.concurrency)),
            slots: Semaphore::new(settings.concurrency),
            settings,
            has_backlog: AtomicBool::new(false),
            surplus: AtomicUsize::new(0),
        })
    }

    pub(super) fn may_claim(&self) -> bool {
        let paused = || {
            catch_unwind(AssertUnwindSafe(|| self.worker.paused())).unwrap_or_else(|_| {
                tracing::error!(
                    task_type = self.settings.queue.task_type,
                    "`paused` panicked, and is taken as true"
                );
                true
            })
        };
        !self.run.shutdown.stop.is_cancelled() && !self.settings.is_paused && !paused()
    }

    pub(super) fn hold(&self, claim: Claim) -> Held {
        let lease = self.settings.extend_leases.then(|| self.run.leases.hold(&claim.task));
        Held { lease: lease.flatten(), claim }
    }
}
