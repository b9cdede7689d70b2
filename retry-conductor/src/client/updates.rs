use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use futures_util::future::OptionFuture;
use http::StatusCode;
use method_retry::Failure;
use serde_json::Value;

use super::transport::{Call, Reply, to_json};
use super::{Client, RequestError, retries};
use crate::lease::Lease;
use crate::task::Claim;
use crate::{Task, TaskLog, TaskResult};

/// The server drops an update's log entries beyond this many.
const LOGS_PER_UPDATE: usize = 10;
/// One 404 may be a passing fault of a gateway. This many mean that it blocks `update-v2`.
const MOST_MISSES: u32 = 3;

/// The task that a result is about, as this process holds it.
#[derive(Clone, Copy)]
pub(crate) struct Claimed<'a> {
    pub(crate) task: &'a Task,
    pub(crate) lease: Option<&'a Lease>,
}

impl Client {
    /// Sends a result, such as one that [`on_error_update`](crate::Worker::on_error_update) stored.
    ///
    /// The server answers success, and ignores the result, if the task has finished or timed out.
    ///
    /// # Errors
    ///
    /// If the output is too large, the server refuses the result, or
    /// [`update_retry`](crate::ClientBuilder::update_retry) runs out.
    pub async fn update(&self, result: &TaskResult) -> Result<(), RequestError> {
        self.report(result, None, false).await.map(drop)
    }

    /// Whether a result may bring the next task, as far as is known.
    pub(crate) fn can_chain(&self) -> bool {
        self.0.has_update_v2.get() != Some(&false)
    }

    /// Sends the result of the `claimed` task. With `claim_next`, which is only for a terminal
    /// result, the same request may claim another.
    pub(crate) async fn report(
        &self,
        result: &TaskResult,
        claimed: Option<Claimed<'_>>,
        claim_next: bool,
    ) -> Result<Option<Claim>, RequestError> {
        let json = self.update_json(result).await?;
        let lease = claimed.and_then(|claimed| claimed.lease);
        let handed_back = claimed.map(|claimed| claimed.task).filter(|_| !result.is_terminal());
        let take_turn = || OptionFuture::from(lease.map(Lease::result_turn));
        // Waiting for an extension here takes no time from the first attempt.
        let first_turn = Mutex::new(Some(take_turn().await));
        if let Some(lease) = lease
            && handed_back.is_some()
        {
            lease.begin_hand_back();
        }
        retries::run("update", &self.0.retries.update, || async {
            let first_turn = first_turn.lock().unwrap_or_else(PoisonError::into_inner).take();
            let is_repeat = first_turn.is_none();
            let _turn = match first_turn {
                Some(turn) => turn,
                None => take_turn().await,
            };
            // Each `update-v2` whose reply is lost strands a task, so repeats take the plain route.
            let next = if claim_next && !is_repeat {
                self.update_and_claim(&result.task_id, &json).await?
            } else if is_repeat
                && let Some(task) = handed_back
                && Box::pin(self.has_moved_on(&task.task_id, task.poll_count)).await?
            {
                None
            } else {
                self.post_update(&result.task_id, &json).await?;
                None
            };
            lease.inspect(|lease| lease.end());
            Ok(next)
        })
        .await
    }

    async fn update_json(&self, result: &TaskResult) -> Result<Bytes, RequestError> {
        let as_it_is = to_json(result);
        if result.logs.len() <= LOGS_PER_UPDATE && self.0.output_limits.allow_inline(as_it_is.len())
        {
            return Ok(as_it_is);
        }
        let mut fitted = result.clone();
        join_excess(&mut fitted.logs);
        Box::pin(self.store_large_output(&mut fitted)).await?;
        Ok(to_json(&fitted))
    }

    async fn post_update(&self, task_id: &str, json: &Bytes) -> Result<(), RequestError> {
        self.send(&Call::post(self.0.update_url.clone(), json.clone())).await?.expect_id(task_id)
    }

    async fn update_and_claim(
        &self,
        task_id: &str,
        json: &Bytes,
    ) -> Result<Option<Claim>, RequestError> {
        let reply = self.send(&Call::post(self.0.update_v2_url.clone(), json.clone())).await;
        let is_missing = reply.as_ref().is_ok_and(lacks_route);
        let is_not_found = reply.as_ref().is_ok_and(|reply| reply.status == StatusCode::NOT_FOUND);
        let next = reply.and_then(|reply| {
            reply.expect(|body| match reply.status {
                StatusCode::NO_CONTENT => Some(None),
                _ => str::from_utf8(body).ok().and_then(Claim::decode).map(Some),
            })
        });
        match next {
            Ok(next) => {
                let _ = self.0.has_update_v2.set(true);
                return Ok(next);
            }
            Err(RequestError::Gateway { retry_after: None, .. }) => {}
            Err(error) if !is_missing && !error.is_non_retryable() => return Err(error),
            Err(_) => {}
        }
        // Repeating a terminal update is safe, and settles whatever that reply left open: a 404,
        // for one, can mean an unknown task as well as an unknown route.
        Box::pin(self.post_update(task_id, json)).await?;
        let count_miss = || self.0.update_v2_misses.fetch_add(1, Ordering::Relaxed) + 1;
        if is_missing || is_not_found && count_miss() >= MOST_MISSES {
            let _ = self.0.has_update_v2.set(false);
        }
        Ok(None)
    }

    /// Whether the task has left our hands. Repeating `IN_PROGRESS` would then take it from the
    /// worker that has claimed it since.
    pub(super) async fn has_moved_on(
        &self,
        task_id: &str,
        poll_count: i32,
    ) -> Result<bool, RequestError> {
        let reply = self.send(&Call::get(self.0.url.task(task_id, "")?)).await;
        let read = |body: &[u8]| {
            // 2.x has no content for an unknown task.
            if body.is_empty() {
                return Some(false);
            }
            let now: Value = serde_json::from_slice(body).ok()?;
            let is_claimed_again = now["pollCount"].as_i64() > Some(poll_count.into());
            (now["taskId"] == task_id).then(|| is_claimed_again || now["status"] == "SCHEDULED")
        };
        match reply.and_then(|reply| reply.expect(read)) {
            Err(error) if error.is_non_retryable() => Ok(false),
            outcome => outcome,
        }
    }
}

/// Without `update-v2` its path matches the GET-only `/tasks/{id}`, which 3.x reports as a 500.
pub(super) fn lacks_route(reply: &Reply) -> bool {
    match reply.status {
        StatusCode::METHOD_NOT_ALLOWED | StatusCode::NOT_IMPLEMENTED => true,
        StatusCode::INTERNAL_SERVER_ERROR => reply.text_field("message").is_some_and(|message| {
            let message = message.to_lowercase();
            message.contains("method")
                && (message.contains("not supported") || message.contains("unsupported"))
        }),
        _ => false,
    }
}

/// Appends the entries that the server would drop to the last one that it keeps.
fn join_excess(logs: &mut Vec<TaskLog>) {
    let excess = logs.split_off(logs.len().min(LOGS_PER_UPDATE));
    if let Some(last) = logs.last_mut() {
        last.log.extend(excess.iter().flat_map(|entry| ["\n", &entry.log]));
    }
}
