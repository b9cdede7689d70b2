use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::join_all;
use method_retry::Failure;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::lane::Lane;
use crate::Worker;
use crate::error_chain::describe;
use crate::task::Claim;

/// Keeps a zero polling interval from hammering a server that refuses every poll.
const LEAST_WAIT_AFTER_FAILURE: Duration = Duration::from_millis(100);
/// Keeps one absurd `Retry-After` from ending all polling.
const LONGEST_HINT: Duration = Duration::from_secs(10 * 60);

/// What a poll says about the next one. Of several, the greatest counts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Yield {
    Full,
    Partial,
    Nothing { wait: Duration },
}

impl<W: Worker> Lane<W> {
    /// Keeps the slots filled until the runner stops.
    ///
    /// An idle queue gets one poll at a time. While polls come back full, each round may have twice
    /// as many, so that the round trip does not cap a worker with many slots.
    pub(super) async fn poll(self: Arc<Self>) {
        let stop = &self.run.shutdown.stop;
        let mut most_polls = 1;
        while let Some(first) = self.free_slot(stop).await {
            let more = std::iter::from_fn(|| self.slots.clone().try_acquire_owned().ok());
            let mut free = std::iter::once(first).chain(more).fuse();
            let polls: Vec<_> = (0..most_polls)
                .map(|_| free.by_ref().take(self.poll_count).collect::<Vec<_>>())
                .take_while(|slots| !slots.is_empty())
                .map(|slots| self.poll_once(slots))
                .collect();
            let sent = polls.len();
            let outcome = join_all(polls).await.into_iter().max();
            most_polls = if outcome == Some(Yield::Full) { most_polls.max(2 * sent) } else { 1 };
            if let Some(Yield::Nothing { wait }) = outcome {
                stop.run_until_cancelled(sleep(wait)).await;
            }
        }
    }

    async fn poll_once(self: &Arc<Self>, slots: Vec<OwnedSemaphorePermit>) -> Yield {
        let shutdown = &self.run.shutdown;
        let poll = self.run.client.poll(
            &self.queue,
            slots.len(),
            || self.may_claim(),
            shutdown.stop.cancelled(),
        );
        match shutdown.abandon.run_until_cancelled(poll).await.unwrap_or(Ok(Vec::new())) {
            Ok(claims) => {
                let outcome = match claims.len() {
                    0 => Yield::Nothing { wait: self.polling_interval },
                    count if count < slots.len() => Yield::Partial,
                    _ => Yield::Full,
                };
                self.has_backlog.store(outcome == Yield::Full, Ordering::Relaxed);
                self.dispatch(claims, slots).await;
                outcome
            }
            Err(error) => {
                self.run.tally.failed_polls.increment();
                tracing::error!(
                    task_type = self.queue.task_type,
                    error = describe(&error),
                    "could not poll"
                );
                let least = error
                    .retry_after()
                    .unwrap_or_default()
                    .clamp(LEAST_WAIT_AFTER_FAILURE, LONGEST_HINT);
                Yield::Nothing { wait: self.polling_interval.max(least) }
            }
        }
    }

    /// Starts each task in a slot. Those beyond the reserved slots wait here, which also holds back
    /// the next round of polls.
    async fn dispatch(self: &Arc<Self>, claims: Vec<Claim>, mut slots: Vec<OwnedSemaphorePermit>) {
        self.surplus.fetch_add(claims.len().saturating_sub(slots.len()), Ordering::Relaxed);
        let held: Vec<_> = claims.into_iter().map(|claim| self.hold(claim)).collect();
        for held in held {
            let mut slot = slots.pop();
            if slot.is_none() {
                // Once the runner abandons its work, a task needs no slot: it is only handed back.
                slot = self.free_slot(&self.run.shutdown.abandon).await;
                self.surplus.fetch_sub(1, Ordering::Relaxed);
            }
            self.run.shutdown.spawn(self.clone().work(held, slot));
        }
    }

    async fn free_slot(&self, unless: &CancellationToken) -> Option<OwnedSemaphorePermit> {
        unless.run_until_cancelled(self.slots.clone().acquire_owned()).await?.ok()
    }
}
