use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

/// A task's input or output, which Conductor requires to be an object.
pub type JsonObject = serde_json::Map<String, serde_json::Value>;

/// A unit of work that this process has claimed.
///
/// Times are milliseconds since the Unix epoch, 0 when unset. A field that the server leaves out
/// or sends as null has its default. `Debug` shows no payload.
///
/// ```
/// use method_retry_conductor::Task;
///
/// #[derive(serde::Deserialize)]
/// struct Photo { width: u32 }
///
/// // To test a worker, make its task from JSON.
/// let task: Task = serde_json::from_str(r#"{"taskId": "t-1", "inputData": {"width": 320}}"#)?;
/// assert_eq!(task.input::<Photo>()?.width, 320);
/// # Ok::<_, method_retry_conductor::TaskError>(())
/// ```
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Task {
    /// The id of this attempt at the step. A retry by the server has a new one.
    #[serde(deserialize_with = "null_as_default")]
    pub task_id: String,
    /// The id of the running workflow.
    #[serde(deserialize_with = "null_as_default")]
    pub workflow_instance_id: String,
    /// The name of the workflow's definition.
    #[serde(deserialize_with = "null_as_default")]
    pub workflow_type: String,
    /// The type that workers poll for.
    #[serde(deserialize_with = "null_as_default")]
    pub task_type: String,
    /// The name of the task's definition.
    #[serde(deserialize_with = "null_as_default")]
    pub task_def_name: String,
    /// The step's name within the workflow.
    #[serde(deserialize_with = "null_as_default")]
    pub reference_task_name: String,
    /// The state in which the server sent it.
    #[serde(deserialize_with = "null_as_default")]
    pub status: TaskStatus,
    /// The input, already downloaded if it was in external storage. It may hold secrets.
    #[serde(deserialize_with = "null_as_default")]
    pub input_data: JsonObject,
    /// The output saved by an earlier `IN_PROGRESS` result, downloaded likewise.
    #[serde(deserialize_with = "null_as_default")]
    pub output_data: JsonObject,
    /// How often the server has retried this step.
    #[serde(deserialize_with = "null_as_default")]
    pub retry_count: i32,
    /// How often this task has been claimed, this time included.
    #[serde(deserialize_with = "null_as_default")]
    pub poll_count: i32,
    /// Its position among the workflow's tasks.
    #[serde(deserialize_with = "null_as_default")]
    pub seq: i32,
    /// The round of the enclosing loop, or 0.
    #[serde(deserialize_with = "null_as_default")]
    pub iteration: i32,
    /// The workflow's priority.
    #[serde(deserialize_with = "null_as_default")]
    pub workflow_priority: i32,
    /// When it was scheduled.
    #[serde(deserialize_with = "null_as_default")]
    pub scheduled_time: i64,
    /// When it was first claimed.
    #[serde(deserialize_with = "null_as_default")]
    pub start_time: i64,
    /// When it last changed.
    #[serde(deserialize_with = "null_as_default")]
    pub update_time: i64,
    /// How many milliseconds it waited in the queue.
    #[serde(deserialize_with = "null_as_default")]
    pub queue_wait_time: i64,
    /// The length of the lease. 0 means that it never runs out.
    #[serde(deserialize_with = "null_as_default")]
    pub response_timeout_seconds: i64,
    /// The workflow's correlation id.
    pub correlation_id: Option<String>,
    /// The task that this one retries.
    pub retried_task_id: Option<String>,
    /// On a retry, why the task before it failed.
    pub reason_for_incompletion: Option<String>,
    /// The identity that claimed it.
    pub worker_id: Option<String>,
    /// The domain of its queue.
    pub domain: Option<String>,
    /// Where the input is kept, if in external storage.
    pub external_input_payload_storage_path: Option<String>,
    /// Where the saved output is kept, if in external storage.
    pub external_output_payload_storage_path: Option<String>,
    /// The step as the workflow's definition has it, unparsed.
    pub workflow_task: Option<Box<RawValue>>,
    /// The task's definition, unparsed.
    pub task_definition: Option<Box<RawValue>>,
    /// Values that the server resolved for this run. They may be secrets.
    #[serde(deserialize_with = "null_as_default")]
    pub runtime_metadata: BTreeMap<String, String>,
}

impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task")
            .field("task_id", &self.task_id)
            .field("workflow_instance_id", &self.workflow_instance_id)
            .field("task_type", &self.task_type)
            .field("status", &self.status)
            .field("retry_count", &self.retry_count)
            .field("poll_count", &self.poll_count)
            .finish_non_exhaustive()
    }
}

/// The state of a [`Task`] on the server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum TaskStatus {
    /// Waiting for a worker.
    Scheduled,
    /// Claimed by a worker.
    InProgress,
    /// Succeeded.
    Completed,
    /// Failed, in an optional step.
    CompletedWithErrors,
    /// Failed, and retried if retries remain.
    Failed,
    /// Failed, with no retry.
    FailedWithTerminalError,
    /// Its lease or its overall timeout ran out.
    TimedOut,
    /// Cancelled.
    Canceled,
    /// Skipped.
    Skipped,
    /// Absent, or newer than this crate.
    #[default]
    #[serde(other)]
    Unknown,
}

fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
