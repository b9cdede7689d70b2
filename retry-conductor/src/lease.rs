//! Keeps a task's result and the extensions of its lease from being in flight together.
//!
//! The server handles an extension by reading the task and writing all of it back, with no lock.
//! That undoes a result which arrives in between.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use crate::Task;

/// The longest that a result waits for the server to finish an extension that got no answer.
const LONGEST_SETTLING: Duration = Duration::from_secs(1);

/// The lease of one claimed task.
pub(crate) struct Lease {
    pub(crate) task_id: String,
    pub(crate) workflow_id: String,
    pub(crate) poll_count: i32,
    /// The time between extensions: a third of the lease, so that one can fail entirely.
    pub(crate) period: Duration,
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    extensions_in_flight: usize,
    /// Whether the latest extension to end was slow or got no answer.
    is_struggling: bool,
    /// Until when an unanswered extension may still be at work on the server.
    settled_at: Option<Instant>,
    result: Delivery,
    may_be_handed_back: bool,
    has_ended: bool,
}

#[derive(Default)]
enum Delivery {
    #[default]
    Idle,
    Waiting,
    InFlight,
}

/// The right to send one extension.
pub(crate) struct ExtensionTurn<'a> {
    lease: &'a Lease,
    started: Instant,
    /// Whether the server may be at work on the request when the turn ends.
    pub(crate) is_unanswered: bool,
}

/// The right to send the result once.
pub(crate) struct ResultTurn<'a>(&'a Lease);

impl Lease {
    /// None if the task's lease never runs out.
    pub(crate) fn of(task: &Task) -> Option<Self> {
        let seconds = u64::try_from(task.response_timeout_seconds).ok().filter(|&s| s > 0)?;
        Some(Self {
            task_id: task.task_id.clone(),
            workflow_id: task.workflow_instance_id.clone(),
            poll_count: task.poll_count,
            period: Duration::from_secs(seconds) / 3,
            state: Mutex::default(),
            changed: Notify::new(),
        })
    }

    /// Waits until an extension may be sent. None if the lease has ended.
    pub(crate) async fn extension_turn(&self) -> Option<ExtensionTurn<'_>> {
        self.wait_for(|state| {
            if state.has_ended {
                return Some(None);
            }
            let may_go = match state.result {
                Delivery::Idle => true,
                // One extension that hangs must not cost the lease, but a stream of slow ones
                // must not keep the result waiting for ever.
                Delivery::Waiting => state.extensions_in_flight > 0 && !state.is_struggling,
                Delivery::InFlight => false,
            };
            may_go.then(|| {
                state.extensions_in_flight += 1;
                Some(ExtensionTurn { lease: self, started: Instant::now(), is_unanswered: false })
            })
        })
        .await
    }

    /// Waits until no extension is in flight.
    pub(crate) async fn result_turn(&self) -> ResultTurn<'_> {
        self.state().result = Delivery::Waiting;
        let turn = ResultTurn(self);
        let settled_at = self
            .wait_for(|state| {
                (state.extensions_in_flight == 0).then(|| {
                    state.result = Delivery::InFlight;
                    state.settled_at
                })
            })
            .await;
        if let Some(settled_at) = settled_at {
            Box::pin(sleep_until(settled_at)).await;
        }
        turn
    }

    /// Notes that an `IN_PROGRESS` result is on its way, after which the task may be another's.
    pub(crate) fn begin_hand_back(&self) {
        self.state().may_be_handed_back = true;
    }

    pub(crate) fn may_be_handed_back(&self) -> bool {
        self.state().may_be_handed_back
    }

    /// Lets no more extensions start.
    pub(crate) fn end(&self) {
        self.change(|state| state.has_ended = true);
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.state().has_ended
    }

    async fn wait_for<T>(&self, mut attempt: impl FnMut(&mut State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(outcome) = attempt(&mut self.state()) {
                return outcome;
            }
            changed.await;
        }
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.state());
        self.changed.notify_waiters();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for ExtensionTurn<'_> {
    fn drop(&mut self) {
        let (now, period) = (Instant::now(), self.lease.period);
        self.lease.change(|state| {
            state.extensions_in_flight -= 1;
            state.is_struggling = self.is_unanswered || now - self.started >= period / 2;
            if self.is_unanswered {
                state.settled_at = Some(now + LONGEST_SETTLING.min(period));
            }
        });
    }
}

impl Drop for ResultTurn<'_> {
    fn drop(&mut self) {
        self.0.change(|state| state.result = Delivery::Idle);
    }
}
