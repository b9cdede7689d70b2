use std::sync::atomic::Ordering;

use http::StatusCode;
use method_retry::RetryOptions;
use serde_json::json;
use tokio::time::timeout;

use super::transport::Call;
use super::updates::lacks_route;
use super::{Client, RequestError, retries};
use crate::lease::Lease;

const NO_WORKFLOW: &str = "00000000-0000-0000-0000-000000000000";

impl Client {
    /// Extends a lease, trying until the next extension is due. The server's own 404 means that it
    /// cannot be done.
    ///
    /// A server before 3.10.7 takes this request for an `IN_PROGRESS` result and requeues the task.
    /// But it looks up the workflow first, which newer ones do not. So unless the server is known to
    /// be newer, the request names a workflow that does not exist: an old server answers 404 and
    /// changes nothing.
    pub(crate) async fn extend_lease(&self, lease: &Lease) -> Result<(), RequestError> {
        // Not a `total_timeout`: a result must not follow an extension that was merely cut off.
        let for_one_period = RetryOptions::builder().expiration(lease.period).build();
        let options = self.0.retries.request.merge(&for_one_period);
        retries::run("lease extension", &options, || async {
            let heartbeat = json!({
                "taskId": lease.task_id,
                "workflowInstanceId": if self.shows_update_v2().await { &lease.workflow_id } else { NO_WORKFLOW },
                "status": "IN_PROGRESS",
                "extendLease": true,
            });
            let Ok(Some(mut turn)) = timeout(lease.period, lease.extension_turn()).await else {
                return Ok(());
            };
            // An extension could undo the result of the worker that has the task now.
            if lease.may_be_handed_back() && self.has_moved_on(&lease.task_id, lease.poll_count).await? {
                lease.end();
                return Ok(());
            }
            turn.is_unanswered = true;
            let reply = self.send(&Call::post_json(self.0.update_url.clone(), &heartbeat)).await;
            let outcome = reply.and_then(|reply| reply.expect_id(&lease.task_id));
            turn.is_unanswered = outcome.as_ref().is_err_and(RequestError::leaves_doubt);
            outcome
        })
        .await
    }

    /// `update-v2` came after lease extension, so it is proof of a newer server. A server that has
    /// the route refuses empty ids before it touches any task. It logs that as an error, so it is
    /// asked only once, whatever comes of it.
    async fn shows_update_v2(&self) -> bool {
        if self.0.has_update_v2.get().is_none() && !self.0.was_probed.swap(true, Ordering::Relaxed)
        {
            let probe = json!({ "taskId": "", "workflowInstanceId": "", "status": "IN_PROGRESS" });
            if let Ok(reply) =
                self.send(&Call::post_json(self.0.update_v2_url.clone(), &probe)).await
                // A gateway's page says nothing about the server.
                && reply.field("status").is_some()
            {
                let has_route =
                    reply.status == StatusCode::BAD_REQUEST || reply.is_unreadable_request();
                if has_route || lacks_route(&reply) {
                    let _ = self.0.has_update_v2.set(has_route);
                }
            }
        }
        self.0.has_update_v2.get() == Some(&true)
    }
}
