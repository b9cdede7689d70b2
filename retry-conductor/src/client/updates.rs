use std::sync::atomic::{AtomicBool, Ordering};

use http::StatusCode;
use method_retry::Failure;

use super::transport::{Call, Reply};
use super::{Client, RequestError, retries};
use crate::task::Claim;
use crate::{Task, TaskLog, TaskResult, TaskStatus};

/// The server drops an update's log entries beyond this many.
const LOGS_PER_UPDATE: usize = 10;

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

    /// Sends the result of the `claimed` task. With `claim_next`, the same request may claim another.
    pub(crate) async fn report(
        &self,
        result: &TaskResult,
        claimed: Option<&Task>,
        claim_next: bool,
    ) -> Result<Option<Claim>, RequestError> {
        let call = self.update_call(result).await?;
        let chains =
            claim_next && result.is_terminal() && self.0.has_update_v2.get() != Some(&false);
        let was_tried = AtomicBool::new(false);
        retries::run("update", &self.0.retries.update, || async {
            let is_repeat = was_tried.swap(true, Ordering::Relaxed);
            // Each `update-v2` whose reply is lost strands a task, so repeats take the plain route.
            if chains && !is_repeat {
                return self.update_and_claim(&call).await;
            }
            if is_repeat
                && !result.is_terminal()
                && let Some(claimed) = claimed
                && Box::pin(self.has_moved_on(claimed)).await?
            {
                return Ok(None);
            }
            self.attempt(&call).await.map(|_| None)
        })
        .await
    }

    async fn update_call(&self, result: &TaskResult) -> Result<Call, RequestError> {
        let call = |result| Call::post_json(self.0.update_url.clone(), result);
        let as_it_is = call(result);
        if result.logs.len() <= LOGS_PER_UPDATE
            && self.0.output_limits.allow_inline(as_it_is.body_size())
        {
            return Ok(as_it_is);
        }
        let mut fitted = result.clone();
        join_excess(&mut fitted.logs);
        Box::pin(self.store_large_output(&mut fitted)).await?;
        Ok(call(&fitted))
    }

    async fn update_and_claim(&self, update: &Call) -> Result<Option<Claim>, RequestError> {
        let reply = self.send(&update.with_url(self.0.update_v2_url.clone())).await;
        let seems_missing = reply.as_ref().is_ok_and(lacks_route);
        match reply.and_then(Reply::into_success) {
            Ok(body) => {
                let next = str::from_utf8(&body).ok().and_then(Claim::decode);
                if next.is_some() || body.is_empty() {
                    let _ = self.0.has_update_v2.set(true);
                    return Ok(next);
                }
            }
            Err(error) if !seems_missing && !error.is_non_retryable() => return Err(error),
            Err(_) => {}
        }
        // Repeating a terminal update is safe, and settles whatever that reply left open: a 404,
        // for one, can mean an unknown task as well as an unknown route.
        Box::pin(self.attempt(update)).await?;
        if seems_missing {
            let _ = self.0.has_update_v2.set(false);
        }
        Ok(None)
    }

    /// Whether the task has left our hands. Repeating `IN_PROGRESS` would then take it from the
    /// worker that has claimed it since.
    async fn has_moved_on(&self, claimed: &Task) -> Result<bool, RequestError> {
        let body = match self.attempt(&Call::get(self.0.url.task(&claimed.task_id, "")?)).await {
            Ok(body) => body,
            Err(error) if error.is_non_retryable() => return Ok(false),
            Err(error) => return Err(error),
        };
        Ok(serde_json::from_slice::<Task>(&body).is_ok_and(|now| {
            now.poll_count > claimed.poll_count || now.status == TaskStatus::Scheduled
        }))
    }
}

/// Without `update-v2` its path matches the GET-only `/tasks/{id}`, which 3.x reports as a 500.
pub(super) fn lacks_route(reply: &Reply) -> bool {
    match reply.status {
        StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED | StatusCode::NOT_IMPLEMENTED => {
            true
        }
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
