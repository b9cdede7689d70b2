use std::panic::AssertUnwindSafe;
use std::{mem, thread};

use futures_util::FutureExt;
use tokio::runtime;
use tokio::time::timeout;

use super::shutdown::Shutdown;
use crate::{Task, TaskResult, Worker};

/// A result that the server does not have yet. Unless cancelled, it reaches `on_error_update`, even
/// if the runtime ends and drops the slot that holds it.
pub(super) struct Rescue<'a, W: Worker> {
    worker: &'a W,
    task: &'a Task,
    result: &'a TaskResult,
    shutdown: &'a Shutdown,
}

impl<'a, W: Worker> Rescue<'a, W> {
    pub(super) fn new(
        worker: &'a W,
        task: &'a Task,
        result: &'a TaskResult,
        shutdown: &'a Shutdown,
    ) -> Self {
        Self { worker, task, result, shutdown }
    }

    pub(super) fn cancel(self) {
        mem::forget(self);
    }

    pub(super) async fn hand_over(self) {
        self.call_hook().await;
        self.cancel();
    }

    async fn call_hook(&self) {
        let hook = async { self.worker.on_error_update(self.task, self.result).await };
        if AssertUnwindSafe(hook).catch_unwind().await.is_err() {
            tracing::error!(task_id = self.task.task_id, "`on_error_update` panicked");
        }
    }

    /// The hook has a time limit here, because it may wait for a task that ended with the runtime.
    fn call_hook_on_new_runtime(&self) -> Option<()> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build().ok()?;
        let time_left = self.shutdown.exit_time_left();
        runtime.block_on(async { timeout(time_left, self.call_hook()).await.ok() })
    }
}

impl<W: Worker> Drop for Rescue<'_, W> {
    fn drop(&mut self) {
        let task_id = &self.task.task_id;
        tracing::error!(task_id, "the runtime ended before a result was delivered");
        // This thread belongs to the runtime that is ending, and cannot start another.
        let handed_over = thread::scope(|scope| {
            let hook = || self.call_hook_on_new_runtime();
            thread::Builder::new().spawn_scoped(scope, hook).ok()?.join().ok()?
        });
        if handed_over.is_none() {
            tracing::error!(task_id, "`on_error_update` did not finish, so the result may be lost");
        }
    }
}
