use std::time::Duration;

use http::StatusCode;
use method_retry::RetryOptions;
use serde_json::json;

use super::transport::Call;
use super::updates::lacks_route;
use super::{Client, RequestError, retries};

const NO_WORKFLOW: &str = "00000000-0000-0000-0000-000000000000";

impl Client {
    /// Extends a task's lease, giving up after `time_left`. A 404 means that it cannot be done.
    ///
    /// A server before 3.10.7 takes this request for an `IN_PROGRESS` result and requeues the task.
    /// But it looks up the workflow first, which newer ones do not. So unless the server is known to
    /// be newer, the request names a workflow that does not exist: an old server answers 404 and
    /// changes nothing.
    pub(crate) async fn extend_lease(
        &self,
        task_id: &str,
        workflow_id: &str,
        time_left: Duration,
    ) -> Result<(), RequestError> {
        let options =
            self.0.retries.request.merge(&RetryOptions::builder().total_timeout(time_left).build());
        retries::run("lease extension", &options, || async {
            let heartbeat = json!({
                "taskId": task_id,
                "workflowInstanceId": if self.shows_update_v2().await { workflow_id } else { NO_WORKFLOW },
                "status": "IN_PROGRESS",
                "extendLease": true,
            });
            self.attempt(&Call::post_json(self.0.update_url.clone(), &heartbeat)).await.map(drop)
        })
        .await
    }

    /// `update-v2` came after lease extension, so it is proof of a newer server. A server that has
    /// the route refuses empty ids with 400, before it touches any task.
    async fn shows_update_v2(&self) -> bool {
        if self.0.has_update_v2.get().is_none() {
            let probe = json!({ "taskId": "", "workflowInstanceId": "", "status": "IN_PROGRESS" });
            if let Ok(reply) =
                self.send(&Call::post_json(self.0.update_v2_url.clone(), &probe)).await
                && (reply.status == StatusCode::BAD_REQUEST || lacks_route(&reply))
            {
                let _ = self.0.has_update_v2.set(reply.status == StatusCode::BAD_REQUEST);
            }
        }
        self.0.has_update_v2.get() == Some(&true)
    }
}
