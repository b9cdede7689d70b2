use std::time::{Duration, Instant};

use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::reply::{Server, error, json_text};
use crate::TaskRecord;
use crate::engine::queue_name;
use crate::state::Shared;

const DEFAULT_TIMEOUT: Duration = Duration::from_millis(100);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(5);
const RECHECK_EVERY: Duration = Duration::from_millis(10);

#[derive(Deserialize)]
pub(super) struct PollQuery {
    workerid: Option<String>,
    domain: Option<String>,
    count: Option<i32>,
    timeout: Option<u64>,
}

pub(super) async fn single(
    State(server): Server,
    Path(task_type): Path<String>,
    Query(query): Query<PollQuery>,
) -> Response {
    let queue = queue_name(&task_type, query.domain.as_deref());
    claim_one(&server, &queue, query.workerid.as_deref()).await
}

pub(super) async fn claim_one(server: &Shared, queue: &str, worker_id: Option<&str>) -> Response {
    let options = &server.options;
    let unacked_for = (!options.version.acks_single_polls()).then_some(options.unacked_timeout);
    wait_for(server, queue, 1, DEFAULT_TIMEOUT).await;
    let task = server.engine().claim(queue, worker_id, unacked_for).map(TaskRecord::to_json);
    task.map_or_else(|| StatusCode::NO_CONTENT.into_response(), json_text)
}

pub(super) async fn batch(
    State(server): Server,
    Path(task_type): Path<String>,
    Query(query): Query<PollQuery>,
) -> Response {
    let timeout = query.timeout.map_or(DEFAULT_TIMEOUT, Duration::from_millis);
    if timeout > LONGEST_TIMEOUT {
        return error(
            StatusCode::BAD_REQUEST,
            "Long Poll Timeout value cannot be more than 5 seconds",
        );
    }
    let options = &server.options;
    let count = usize::try_from(query.count.unwrap_or(1)).unwrap_or(0);
    let queue = queue_name(&task_type, query.domain.as_deref());
    wait_for(&server, &queue, if options.whole_batches { count } else { 1 }, timeout).await;

    let unacked_for = (!options.version.acks_batch_polls()).then_some(options.unacked_timeout);
    let mut engine = server.engine();
    let claim =
        || engine.claim(&queue, query.workerid.as_deref(), unacked_for).map(TaskRecord::to_json);
    let tasks: Vec<_> = std::iter::from_fn(claim).take(count + options.surplus).collect();
    json_text(format!("[{}]", tasks.join(",")))
}

async fn wait_for(server: &Shared, queue: &str, tasks: usize, timeout: Duration) {
    let start = Instant::now();
    while server.engine().queue_length(queue) < tasks && start.elapsed() < timeout {
        tokio::time::sleep(RECHECK_EVERY).await;
    }
}
