use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::sync::OwnedSemaphorePermit;

use super::lane::{Held, Lane};
use super::rescue::Rescue;
use super::run::Run;
use crate::client::Claimed;
use crate::error_chain::describe;
use crate::task::Claim;
use crate::{RequestError, Task, TaskError, TaskResult, TaskResultStatus, Worker};

/// A declined task that came back at once would be declined again in a busy loop.
const LEAST_DECLINE_DELAY: Duration = Duration::from_secs(1);

impl<W: Worker> Lane<W> {
    /// Occupies a slot with one task, and then with each that an update brings.
    pub(super) async fn work(
        self: Arc<Self>,
        first: Held,
        mut ticket: Option<OwnedSemaphorePermit>,
    ) {
        let abandon = &self.run.shutdown.abandon;
        let _slot = abandon.run_until_cancelled(self.slots.acquire()).await;
        let mut next = Some(first);
        while let Some(Held { mut claim, lease }) = next.take() {
            let result = abandon.run_until_cancelled(self.result_of(&mut claim)).await;
            let lease = lease.as_ref().map(|guard| &*guard.lease);
            let claimed = Claimed { task: &claim.task, lease };
            match result {
                Some(Some(result)) => {
                    next = self
                        .deliver(claimed, result, &mut ticket)
                        .await
                        .map(|claim| self.hold(claim));
                }
                Some(None) => {}
                None => Box::pin(self.interrupt(claimed)).await,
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
        let declined = || {
            Some(TaskResult::hand_back(
                task,
                self.settings.polling_interval.max(LEAST_DECLINE_DELAY),
            ))
        };
        if !self.worker.pre_ack(task) {
            return declined();
        }
        if self.run.ack {
            match Box::pin(self.run.client.ack(&task.task_id, &self.settings.queue.worker_id)).await
            {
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
    async fn deliver(
        &self,
        claimed: Claimed<'_>,
        result: TaskResult,
        ticket: &mut Option<OwnedSemaphorePermit>,
    ) -> Option<Claim> {
        let Run { client, shutdown, tally, .. } = &*self.run;
        let result = result.addressed(claimed.task, &self.settings.queue.worker_id);
        let rescue = Rescue::new(&self.worker, claimed.task, &result, shutdown);
        let wants_next = result.is_terminal()
            && self.has_backlog.load(Ordering::Relaxed)
            && self.surplus.load(Ordering::Relaxed) == 0
            && self.may_claim();
        let claim_next = wants_next && client.can_chain();
        if wants_next && !claim_next {
            // Without `update-v2`, a poll beside the update fetches this slot's next task.
            *ticket = None;
        }
        let report = client.report(&result, Some(claimed), claim_next);
        match shutdown.abandon.run_until_cancelled(report).await {
            Some(Ok(next)) => {
                rescue.cancel();
                tally.delivered.increment();
                if claim_next && next.is_none() && client.can_chain() {
                    self.has_backlog.store(false, Ordering::Relaxed);
                }
                next
            }
            failure => {
                let error = failure.and_then(Result::err);
                Box::pin(self.give_up(claimed, result.status, rescue, error)).await;
                None
            }
        }
    }

    async fn give_up(
        &self,
        claimed: Claimed<'_>,
        status: TaskResultStatus,
        rescue: Rescue<'_, W>,
        error: Option<RequestError>,
    ) {
        let shutdown = &self.run.shutdown;
        let cause = error
            .as_ref()
            .map_or_else(|| "the grace period ran out".to_owned(), |error| describe(error));
        tracing::error!(
            task_id = claimed.task.task_id,
            error = cause,
            "could not deliver a result"
        );
        self.run.tally.undelivered.increment();
        shutdown
            .rescue(async {
                // The hook may send the result itself, and no extension must undo that.
                if let Some(lease) = claimed.lease {
                    lease.end();
                    shutdown.until_last_call(lease.result_turn()).await;
                }
                rescue.hand_over().await;
            })
            .await;

        // The server is reachable, and running the task again would end the same way.
        if matches!(
            (error, status),
            (Some(RequestError::OutputTooLarge { .. }), _)
                | (Some(RequestError::Unreadable), TaskResultStatus::Canceled)
        ) {
            let notice = self.notify(claimed, TaskResult::failed_with_terminal_error(cause));
            shutdown.abandon.run_until_cancelled(notice).await;
        }
    }

    /// Frees a cancelled task for another worker, which would otherwise wait out its lease.
    async fn interrupt(&self, claimed: Claimed<'_>) {
        self.run.tally.interrupted.increment();
        tracing::warn!(task_id = claimed.task.task_id, "cancelled a task at shutdown");
        let notice = self.notify(claimed, TaskResult::hand_back(claimed.task, Duration::ZERO));
        self.run.shutdown.until_last_call(notice).await;
    }

    /// Sends an update that is not the worker's result. If it is lost, the lease runs out instead.
    async fn notify(&self, claimed: Claimed<'_>, notice: TaskResult) {
        let notice = notice.addressed(claimed.task, &self.settings.queue.worker_id);
        if let Err(error) = self.run.client.report(&notice, Some(claimed), false).await {
            tracing::warn!(
                task_id = claimed.task.task_id,
                error = describe(&error),
                "could not release a task"
            );
        }
    }
}
