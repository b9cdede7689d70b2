use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use method_retry::Failure;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::sleep;

use super::lane::Lane;
use crate::Worker;
use crate::error_chain::describe;
use crate::task::Claim;

/// Keeps a zero polling interval from hammering a server that refuses every poll.
const LEAST_WAIT_AFTER_FAILURE: Duration = Duration::from_millis(100);
/// Keeps one absurd `Retry-After` from ending all polling.
const LONGEST_HINT: Duration = Duration::from_secs(10 * 60);
/// How many more polls may run at once after each that came back full.
const POLLS_GAINED: usize = 3;

/// What a poll says about the next one.
#[derive(PartialEq, Eq)]
enum Yield {
    Full,
    Partial,
    Nothing { wait: Duration },
}

impl<W: Worker> Lane<W> {
    /// Keeps the slots filled until the runner stops.
    ///
    /// An idle queue gets one poll at a time. Each poll that comes back full allows more at once,
    /// so that the round trip does not cap a worker with many slots.
    pub(super) async fn poll(self: Arc<Self>) {
        let stop = &self.run.shutdown.stop;
        // A poll beside others must be worth its request.
        let fair_batch = (self.settings.concurrency / 4).clamp(1, self.settings.poll_count);
        let mut polls = FuturesUnordered::new();
        let mut most_polls = 1;
        let mut pause = None;
        loop {
            let least = if polls.is_empty() { 1 } else { fair_batch };
            tokio::select! {
                biased;
                () = stop.cancelled() => break,
                Some(outcome) = polls.next() => {
                    most_polls = match outcome {
                        Yield::Full => (most_polls + POLLS_GAINED).min(self.settings.concurrency),
                        _ => 1,
                    };
                    if let Yield::Nothing { wait } = outcome {
                        pause = pause.max(Some(wait));
                    }
                }
                Some(tickets) = self.reserve(least), if pause.is_none() && polls.len() < most_polls => {
                    polls.push(self.poll_once(tickets));
                }
            }
            if let Some(wait) = pause.take_if(|_| polls.is_empty()) {
                stop.run_until_cancelled(sleep(wait)).await;
            }
        }
        while polls.next().await.is_some() {}
    }

    /// Waits for `least` tickets, and takes any others that are free, up to the poll count.
    async fn reserve(&self, least: usize) -> Option<OwnedSemaphorePermit> {
        let mut tickets =
            self.tickets.clone().acquire_many_owned(least.try_into().ok()?).await.ok()?;
        let more = std::iter::from_fn(|| self.tickets.clone().try_acquire_owned().ok());
        more.take(self.settings.poll_count - least).for_each(|ticket| tickets.merge(ticket));
        Some(tickets)
    }

    async fn poll_once(self: &Arc<Self>, tickets: OwnedSemaphorePermit) -> Yield {
        let shutdown = &self.run.shutdown;
        let poll = self.run.client.poll(
            &self.settings.queue,
            tickets.num_permits(),
            || self.may_claim(),
            shutdown.stop.cancelled(),
        );
        match shutdown.abandon.run_until_cancelled(poll).await.unwrap_or(Ok(Vec::new())) {
            Ok(claims) => {
                let outcome = match claims.len() {
                    0 => Yield::Nothing { wait: self.settings.polling_interval },
                    count if count < tickets.num_permits() => Yield::Partial,
                    _ => Yield::Full,
                };
                self.has_backlog.store(outcome == Yield::Full, Ordering::Relaxed);
                self.dispatch(claims, tickets).await;
                outcome
            }
            Err(error) => {
                self.run.tally.failed_polls.increment();
                tracing::error!(
                    task_type = self.settings.queue.task_type,
                    error = describe(&error),
                    "could not poll"
                );
                let least = error
                    .retry_after()
                    .unwrap_or_default()
                    .clamp(LEAST_WAIT_AFTER_FAILURE, LONGEST_HINT);
                Yield::Nothing { wait: self.settings.polling_interval.max(least) }
            }
        }
    }

    /// Starts each task. Those beyond the reserved tickets wait here, which also holds back the
    /// next poll.
    async fn dispatch(self: &Arc<Self>, claims: Vec<Claim>, mut tickets: OwnedSemaphorePermit) {
        let shutdown = &self.run.shutdown;
        self.surplus
            .fetch_add(claims.len().saturating_sub(tickets.num_permits()), Ordering::Relaxed);
        let held: Vec<_> = claims.into_iter().map(|claim| self.hold(claim)).collect();
        for held in held {
            let mut ticket = tickets.split(1);
            if ticket.is_none() {
                // Once the runner abandons its work, a task needs no ticket: it is only handed back.
                let free = self.tickets.clone().acquire_owned();
                ticket = shutdown.abandon.run_until_cancelled(free).await.and_then(Result::ok);
                self.surplus.fetch_sub(1, Ordering::Relaxed);
            }
            shutdown.spawn(self.clone().work(held, ticket));
        }
    }
}
