use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use super::lane::{Held, Lane};
use super::shutdown::HAND_BACK_TIME;
use crate::error_chain::describe;
use crate::task::Claim;
use crate::{RequestError, Task, TaskError, TaskResult, Worker};

/// A declined task that came back at once would be declined again in a busy loop.
const LEAST_DECLINE_DELAY: Duration = Duration::from_secs(1);

impl<W: Worker> Lane<W> {
    /// Occupies a slot with one task, and then with each that an update brings.
    pub(super) async fn work(self: Arc<Self>, first: Held, _slot: Option<OwnedSemaphorePermit>) {
        let mut next = Some(first);
        while let Some(Held { mut claim, lease: _lease }) = next.take() {
            match self.run.shutdown.abandon.run_until_cancelled(self.result_of(&mut claim)).await {
                Some(Some(result)) => {
                    next = self.deliver(&claim.task, result).await.map(|claim| self.hold(claim));
                }
                Some(None) => {}
                None => Box::pin(self.interrupt(&claim.task)).await,
            }
        }
    }

    /// What to tell the server, if the task is ours to answer.
    async fn result_of(&self, claim: &mut Claim) -> Option<TaskResult> {
        let Claim { task, is_readable } = claim;
        if !*is_readable {
            tracing::error!(task_id = task.task_id, "could not decode a task, so it is failed");
            return Some(TaskResult::failed("the worker could not decode the task's JSON"));
        }
        if let Err(error) = self.run.client.load_payloads(task).await {
            let error = describe(&error);
            tracing::error!(task_id = task.task_id, error, "could not download a payload");
            return Some(TaskResult::failed(format!(
                "could not download the task's payload: {error}"
            )));
        }
        AssertUnwindSafe(self.accept_and_execute(task))
            .catch_unwind()
            .await
            .unwrap_or_else(|panic| Some(TaskError::from_panic(&*panic).to_result()))
    }

    async fn accept_and_execute(&self, task: &Task) -> Option<TaskResult> {
        let declined =
            || Some(TaskResult::hand_back(task, self.polling_interval.max(LEAST_DECLINE_DELAY)));
        if !self.worker.pre_ack(task) {
            return declined();
        }
        if self.run.ack {
            match Box::pin(self.run.client.ack(&task.task_id, &self.queue.worker_id)).await {
                Ok(true) => {}
                Ok(false) => return None,
                Err(error) => {
                    tracing::warn!(
                        task_id = task.task_id,
                        error = describe(&error),
                        "could not ack"
                    );
                    return declined();
                }
            }
        }
        Some(self.worker.execute(task).await.unwrap_or_else(|error| error.to_result()))
    }

    /// Gets the result to the server or to `on_error_update`, and may claim the next task.
    async fn deliver(&self, task: &Task, result: TaskResult) -> Option<Claim> {
        let result = result.addressed(task, &self.queue.worker_id);
        let claim_next = result.is_terminal()
            && self.has_backlog.load(Ordering::Relaxed)
            && self.surplus.load(Ordering::Relaxed) == 0
            && self.may_claim();
        let report = self.run.client.report(&result, Some(task), claim_next);
        match self.run.shutdown.abandon.run_until_cancelled(report).await {
            Some(Ok(next)) => {
                self.run.tally.delivered.increment();
                if claim_next && next.is_none() {
                    self.has_backlog.store(false, Ordering::Relaxed);
                }
                next
            }
            failure => {
                Box::pin(self.give_up(task, &result, failure.and_then(Result::err))).await;
                None
            }
        }
    }

    async fn give_up(&self, task: &Task, result: &TaskResult, error: Option<RequestError>) {
        let shutdown = &self.run.shutdown;
        let cause = error
            .as_ref()
            .map_or_else(|| "the grace period ran out".to_owned(), |error| describe(error));
        tracing::error!(task_id = task.task_id, error = cause, "could not deliver a result");
        self.run.tally.undelivered.increment();
        let hook = AssertUnwindSafe(async { self.worker.on_error_update(task, result).await });
        if shutdown.rescue(hook.catch_unwind()).await.is_err() {
            tracing::error!(task_id = task.task_id, "`on_error_update` panicked");
        }

        // The server is reachable, and a retry would only make the same output again.
        if matches!(error, Some(RequestError::OutputTooLarge { .. })) {
            let notice = self.notify(task, TaskResult::failed_with_terminal_error(cause));
            shutdown.abandon.run_until_cancelled(notice).await;
        }
    }

    /// Frees a cancelled task for another worker, which would otherwise wait out its lease.
    async fn interrupt(&self, task: &Task) {
        self.run.tally.interrupted.increment();
        tracing::warn!(task_id = task.task_id, "cancelled a task at shutdown");
        let _ =
            timeout(HAND_BACK_TIME, self.notify(task, TaskResult::hand_back(task, Duration::ZERO)))
                .await;
    }

    /// Sends an update that is not the worker's result. If it is lost, the lease runs out instead.
    async fn notify(&self, task: &Task, notice: TaskResult) {
        let notice = notice.addressed(task, &self.queue.worker_id);
        if let Err(error) = self.run.client.report(&notice, Some(task), false).await {
            tracing::warn!(
                task_id = task.task_id,
                error = describe(&error),
                "could not release a task"
            );
        }
    }
}
