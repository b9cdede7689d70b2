use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;
use tokio::sync::Mutex;

use super::transport::Call;
use super::url::{encoded, segment};
use super::{Client, RequestError, retries};
use crate::task::Claim;

/// Where and as whom a worker polls.
pub(crate) struct Queue {
    pub(crate) task_type: String,
    pub(crate) domain: Option<String>,
    pub(crate) worker_id: String,
    pub(crate) long_poll_timeout: Duration,
}

impl Client {
    /// Finds out before the first poll whether polling this queue can work.
    pub(crate) fn check_queue(&self, queue: &Queue) -> Result<(), RequestError> {
        self.poll_call(queue, usize::MAX).map(drop)
    }

    /// The time after which the first attempt at a poll is cut.
    pub(crate) fn poll_attempt_timeout(&self) -> Option<Duration> {
        let policy = self.0.retries.poll.to_builder().validate_build_with_defaults().ok()?;
        policy.attempt_timeout().into_iter().chain(policy.total_timeout()).min()
    }

    /// Claims about `count` tasks, or none if they are no longer `wanted` when an attempt is due.
    ///
    /// `stop` ends the waits between attempts but never an attempt, whose tasks would be stranded.
    pub(crate) async fn poll(
        &self,
        queue: &Queue,
        count: usize,
        wanted: impl Fn() -> bool,
        stop: impl Future<Output = ()>,
    ) -> Result<Vec<Claim>, RequestError> {
        let call = self.poll_call(queue, count)?;
        let in_flight = Mutex::new(());
        let attempts = retries::run("poll", &self.0.retries.poll, || async {
            let _in_flight = in_flight.lock().await;
            if !wanted() {
                return Ok(Vec::new());
            }
            let reply = self.send(&call).await?;
            let body = reply.success()?;
            if body.is_empty() {
                return Ok(Vec::new());
            }
            Claim::decode_batch(body)
                .ok_or(RequestError::InvalidReply { expected: "a JSON array of tasks" })
        });
        let stopped_between_attempts = async {
            stop.await;
            drop(in_flight.lock().await);
        };
        tokio::select! {
            biased;
            claims = attempts => claims,
            () = stopped_between_attempts => Ok(Vec::new()),
        }
    }

    fn poll_call(&self, queue: &Queue, count: usize) -> Result<Call, RequestError> {
        // An empty `domain=` would name another queue.
        let domain = queue.domain.as_deref().map(|domain| format!("&domain={}", encoded(domain)));
        let url = self.0.url.join(format_args!(
            "/tasks/poll/batch/{}?workerid={}&count={count}&timeout={}{}",
            segment(&queue.task_type)?,
            encoded(&queue.worker_id),
            queue.long_poll_timeout.as_millis(),
            domain.unwrap_or_default(),
        ))?;
        Ok(Call::get_batch(url, count))
    }

    /// Tells a 2.x server that the task has arrived. False means that it is someone else's.
    pub(crate) async fn ack(&self, task_id: &str, worker_id: &str) -> Result<bool, RequestError> {
        let url = self.0.url.task(task_id, format_args!("/ack?workerid={}", encoded(worker_id)))?;
        let call = Call::post(url, Bytes::new());
        let may_have_acked = AtomicBool::new(false);
        retries::run("ack", &self.0.retries.request, || async {
            // Only the first ack says true, so after a lost reply false is no refusal.
            let is_repeat = may_have_acked.swap(true, Ordering::Relaxed);
            let reply = self.send(&call).await?;
            // 3.x has no such route, and needs no ack.
            if reply.status == StatusCode::NOT_FOUND && reply.field("status").is_some() {
                return Ok(true);
            }
            let acked = reply.expect(|body| serde_json::from_slice::<bool>(body).ok());
            let acked = acked.inspect_err(|error| {
                may_have_acked.store(is_repeat || error.leaves_doubt(), Ordering::Relaxed);
            })?;
            Ok(acked || is_repeat)
        })
        .await
    }
}
