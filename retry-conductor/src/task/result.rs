use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{JsonObject, Task};

/// The server's arithmetic on callback delays is signed, and some of it 32 bits wide.
const LONGEST_CALLBACK_SECONDS: u64 = i32::MAX as u64;

/// What a worker reports about a task.
///
/// The runner fills in the two ids and the worker's identity. A result can be stored with serde and
/// sent later with [`Client::update`](crate::Client::update). `Debug` shows no payload, reason or
/// log.
///
/// ```
/// use method_retry_conductor::{TaskResult, TaskResultStatus};
/// use serde_json::json;
///
/// let result = TaskResult::completed(json!({ "bytes": 18211 })).with_log("resized");
/// assert_eq!(result.status, TaskResultStatus::Completed);
/// assert_eq!(result.output_data["bytes"], 18211);
/// ```
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[must_use]
pub struct TaskResult {
    /// The task that this is about.
    pub task_id: String,
    /// Its workflow.
    pub workflow_instance_id: String,
    /// Who reports it.
    pub worker_id: String,
    /// The outcome.
    pub status: TaskResultStatus,
    /// The output. It replaces any that was saved before.
    pub output_data: JsonObject,
    /// Why the task failed. The server keeps 500 UTF-16 units of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason_for_incompletion: Option<String>,
    /// With [`InProgress`](TaskResultStatus::InProgress), when to offer the task again.
    pub callback_after_seconds: u64,
    /// Lines to add to the task's log.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<TaskLog>,
    /// Where the output is, if it is in external storage already.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_output_payload_storage_path: Option<String>,
}

/// The outcomes that a worker can report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum TaskResultStatus {
    /// The workflow goes on.
    Completed,
    /// The server schedules the step again while its retries last.
    Failed,
    /// The server does not retry the step.
    FailedWithTerminalError,
    /// The task goes back to its queue, with its output saved and no retry used.
    InProgress,
    /// The workflow is terminated. Servers before 3.32 refuse this, and the runner then fails the
    /// task for good.
    Canceled,
}

/// One entry of a task's log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskLog {
    /// The text.
    pub log: String,
    /// When it was written, in milliseconds since the Unix epoch.
    pub created_time: u64,
}

impl TaskResult {
    /// A result with this status and nothing else.
    pub fn new(status: TaskResultStatus) -> Self {
        Self {
            task_id: String::new(),
            workflow_instance_id: String::new(),
            worker_id: String::new(),
            status,
            output_data: JsonObject::new(),
            reason_for_incompletion: None,
            callback_after_seconds: 0,
            logs: Vec::new(),
            external_output_payload_storage_path: None,
        }
    }

    /// A success, with output as for [`with_output`](Self::with_output).
    pub fn completed(output: impl Into<Value>) -> Self {
        Self::new(TaskResultStatus::Completed).with_output(output)
    }

    /// A failure that the server may retry.
    pub fn failed(reason: impl Into<String>) -> Self {
        Self { reason_for_incompletion: Some(reason.into()), ..Self::new(TaskResultStatus::Failed) }
    }

    /// A failure that the server must not retry.
    pub fn failed_with_terminal_error(reason: impl Into<String>) -> Self {
        Self { status: TaskResultStatus::FailedWithTerminalError, ..Self::failed(reason) }
    }

    /// Not done yet: any worker may claim the task after this delay, rounded up to seconds.
    pub fn in_progress(callback_after: Duration) -> Self {
        let seconds =
            callback_after.as_secs().saturating_add((callback_after.subsec_nanos() > 0).into());
        Self {
            callback_after_seconds: seconds.min(LONGEST_CALLBACK_SECONDS),
            ..Self::new(TaskResultStatus::InProgress)
        }
    }

    /// Sets the output. Conductor takes only objects, so null becomes `{}`, and any other value
    /// that is no object becomes `{"result": value}`.
    pub fn with_output(mut self, output: impl Into<Value>) -> Self {
        self.output_data = match output.into() {
            Value::Object(object) => object,
            Value::Null => JsonObject::new(),
            other => JsonObject::from_iter([("result".to_owned(), other)]),
        };
        self
    }

    /// Adds an entry to the task's log.
    pub fn with_log(mut self, text: impl Into<String>) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let created_time = u64::try_from(now.as_millis()).unwrap_or_default();
        self.logs.push(TaskLog { log: text.into(), created_time });
        self
    }

    /// Returns a task to its queue as it came. The saved output is repeated, or the update would
    /// erase it.
    pub(crate) fn hand_back(task: &Task, callback_after: Duration) -> Self {
        let mut result = Self::in_progress(callback_after);
        match &task.external_output_payload_storage_path {
            Some(path) => result.external_output_payload_storage_path = Some(path.clone()),
            None => result.output_data.clone_from(&task.output_data),
        }
        result
    }

    pub(crate) fn addressed(mut self, task: &Task, worker_id: &str) -> Self {
        self.task_id.clone_from(&task.task_id);
        self.workflow_instance_id.clone_from(&task.workflow_instance_id);
        worker_id.clone_into(&mut self.worker_id);
        self
    }

    pub(crate) fn is_terminal(&self) -> bool {
        self.status != TaskResultStatus::InProgress
    }
}

impl fmt::Debug for TaskResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaskResult")
            .field("task_id", &self.task_id)
            .field("status", &self.status)
            .field("callback_after_seconds", &self.callback_after_seconds)
            .finish_non_exhaustive()
    }
}
