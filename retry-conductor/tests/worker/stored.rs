//! Results that version 0.1 serialized, as `on_error_update` would store them.

use method_retry_conductor::{TaskResult, TaskResultStatus};
use method_retry_conductor_test_server::Status;
use serde_json::{Value, json};

use crate::harness::*;

const STORED: &str = include_str!("../stored/task-results-0.1.jsonl");

fn stored() -> Vec<TaskResult> {
    STORED.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn every_field_is_read() {
    let results = stored();
    for (line, result) in STORED.lines().zip(&results) {
        assert_eq!(json!(result), serde_json::from_str::<Value>(line).unwrap());
    }
    let [completed, failed, terminal, in_progress, canceled, external] = &results[..] else {
        panic!("{results:?}");
    };
    assert_eq!((&*completed.task_id, &*completed.worker_id), ("t-0", "box-3"));
    assert_eq!(completed.output_data["big"], u64::MAX);
    assert_eq!(failed.reason_for_incompletion.as_deref(), Some("the store is busy"));
    assert_eq!(terminal.status, TaskResultStatus::FailedWithTerminalError);
    assert_eq!(in_progress.callback_after_seconds, 30);
    assert_eq!(canceled.status, TaskResultStatus::Canceled);
    assert_eq!(
        external.external_output_payload_storage_path.as_deref(),
        Some("task/output/a.json")
    );
}

#[tokio::test]
async fn a_stored_result_can_still_be_sent() {
    let server = server().await;
    let id = server.schedule(job());
    let mut result = stored().remove(0);
    (result.task_id, result.workflow_instance_id) = (id.clone(), server.task(&id).workflow_id);
    client(&server).build().unwrap().update(&result).await.unwrap();
    let task = server.task(&id);
    assert_eq!((task.status, task.output()), (Status::Completed, result.output_data.into()));
    assert_eq!(task.logs[0].log, "resized");
}
