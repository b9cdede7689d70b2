use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use tokio::sync::Semaphore;

use super::leases::LeaseGuard;
use super::{Run, WorkerOptions};
use crate::client::Queue;
use crate::task::Claim;
use crate::{InvalidSetting, Worker};

/// Each slot may hold a connection, and there are no more ports than this.
const MOST_SLOTS: usize = 65_536;
/// The server answers 400 to a longer one.
const LONGEST_POLL: Duration = Duration::from_secs(5);

/// One worker at work: what its poller and its slots share.
pub(super) struct Lane<W> {
    pub(super) worker: W,
    pub(super) run: Arc<Run>,
    pub(super) queue: Queue,
    pub(super) poll_count: usize,
    pub(super) polling_interval: Duration,
    pub(super) slots: Arc<Semaphore>,
    /// Whether the last claim suggests that more tasks are queued. Asking an empty queue for the
    /// next task would hold an update's reply back.
    pub(super) has_backlog: AtomicBool,
    /// How many claimed tasks are waiting for a slot, because a poll brought more than it asked for.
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
        let queue = Queue {
            task_type: worker.task_def_name().to_owned(),
            domain: options.domain,
            worker_id: worker.identity(),
            long_poll_timeout: worker.long_poll_timeout(),
        };
        let (poll_count, polling_interval) = (worker.poll_count(), worker.polling_interval());

        let invalid = |setting, problem: &str| {
            Err(InvalidSetting::new(
                format_args!("{setting} of worker {:?}", queue.task_type),
                problem,
            ))
        };
        if !(1..=MOST_SLOTS).contains(&options.concurrency) {
            return invalid(
                "concurrency",
                &format!("{} is not from 1 to {MOST_SLOTS}", options.concurrency),
            );
        }
        if poll_count == 0 {
            return invalid("poll_count", "it must be at least 1");
        }
        if queue.domain.as_deref() == Some("") {
            return invalid("domain", "it is empty; leave it unset for no domain");
        }
        if queue.long_poll_timeout > LONGEST_POLL {
            return invalid("long_poll_timeout", "Conductor allows at most 5 s");
        }
        if run.client.poll_attempt_timeout().is_some_and(|cut| cut <= queue.long_poll_timeout) {
            return invalid(
                "long_poll_timeout",
                "poll_retry would cut the poll first, and strand its tasks",
            );
        }
        if let Err(problem) = run.client.check_queue(&queue) {
            return invalid("task_def_name", &problem.to_string());
        }

        Ok(Self {
            worker,
            run,
            queue,
            poll_count,
            polling_interval,
            slots: Arc::new(Semaphore::new(options.concurrency)),
            has_backlog: AtomicBool::new(false),
            surplus: AtomicUsize::new(0),
        })
    }

    pub(super) fn may_claim(&self) -> bool {
        let paused = || {
            catch_unwind(AssertUnwindSafe(|| self.worker.paused())).unwrap_or_else(|_| {
                tracing::error!(
                    task_type = self.queue.task_type,
                    "`paused` panicked, and is taken as true"
                );
                true
            })
        };
        !self.run.shutdown.stop.is_cancelled() && !paused()
    }

    pub(super) fn hold(&self, claim: Claim) -> Held {
        Held { lease: self.run.leases.hold(&claim.task), claim }
    }
}
