use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::NewTask;

/// The states that a task of this server can be in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Status {
    /// Waiting for a worker.
    #[serde(skip_deserializing)]
    Scheduled,
    /// Claimed by a poll.
    InProgress,
    /// Succeeded.
    Completed,
    /// Failed, and retried if retries remain.
    Failed,
    /// Failed for good.
    FailedWithTerminalError,
    /// Cancelled by its worker.
    Canceled,
    /// Its lease ran out.
    #[serde(skip_deserializing)]
    TimedOut,
}

impl Status {
    /// Whether the task will never change again.
    #[must_use]
    pub fn is_terminal(self) -> bool {
        !matches!(self, Self::Scheduled | Self::InProgress)
    }
}

/// One line of a task's log.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LogEntry {
    /// The text.
    pub log: String,
    /// The task it belongs to.
    pub task_id: Option<String>,
    /// Epoch milliseconds.
    pub created_time: u64,
}

/// What the server knows of a task.
#[derive(Clone, Debug)]
pub struct TaskRecord {
    /// The task's id.
    pub id: String,
    /// The id of its workflow, which its retries share.
    pub workflow_id: String,
    /// Its state.
    pub status: Status,
    /// `reasonForIncompletion`.
    pub reason: Option<String>,
    /// The last worker to poll or update it.
    pub worker_id: Option<String>,
    /// How often it was claimed.
    pub poll_count: u32,
    /// How many tasks of its workflow came before it.
    pub retry_count: u32,
    /// How often its lease was extended.
    pub lease_extensions: u32,
    /// How many extensions have read it and not yet written it back.
    pub extensions_in_flight: u32,
    /// How many results arrived during an extension, which then undid them.
    pub raced_results: u32,
    /// The delay that its last update asked for.
    pub callback_after_seconds: u64,
    /// Where its output is, if in external storage.
    pub output_path: Option<String>,
    /// Its log.
    pub logs: Vec<LogEntry>,
    pub(super) definition: Arc<NewTask>,
    pub(super) input_path: Option<String>,
    pub(super) output: Option<Box<RawValue>>,
    pub(super) retried_task_id: Option<String>,
    pub(super) scheduled_time: u64,
    pub(super) start_time: u64,
    pub(super) update_time: u64,
    pub(super) end_time: u64,
}

impl TaskRecord {
    pub(super) fn scheduled(id: String, workflow_id: String, definition: Arc<NewTask>) -> Self {
        Self {
            id,
            workflow_id,
            status: Status::Scheduled,
            reason: None,
            worker_id: None,
            poll_count: 0,
            retry_count: 0,
            lease_extensions: 0,
            extensions_in_flight: 0,
            raced_results: 0,
            callback_after_seconds: 0,
            output_path: None,
            logs: Vec::new(),
            definition,
            input_path: None,
            output: None,
            retried_task_id: None,
            scheduled_time: now_millis(),
            start_time: 0,
            update_time: 0,
            end_time: 0,
        }
    }

    /// The inline `outputData`.
    #[must_use]
    pub fn output(&self) -> Value {
        serde_json::from_str(self.output_json()).unwrap_or_default()
    }

    fn output_json(&self) -> &str {
        self.output.as_deref().map_or("{}", RawValue::get)
    }

    pub(crate) fn queue(&self) -> String {
        queue_name(&self.definition.task_type, self.definition.domain.as_deref())
    }

    /// The task as Conductor sends it.
    pub(crate) fn to_json(&self) -> String {
        let definition = &*self.definition;
        let input = if self.input_path.is_some() { "{}" } else { &definition.input };
        let task_type = Value::from(&*definition.task_type).to_string();
        let mut json = format!(
            r#"{{"taskId":"{id}","workflowInstanceId":"{workflow_id}","taskType":{task_type},"taskDefName":{task_type},"referenceTaskName":"only_step","workflowType":"one_step","status":{status},"inputData":{input},"outputData":{output},"retryCount":{retry_count},"seq":{seq},"pollCount":{poll_count},"scheduledTime":{scheduled_time},"startTime":{start_time},"updateTime":{update_time},"endTime":{end_time},"queueWaitTime":{queue_wait},"responseTimeoutSeconds":{response_timeout},"callbackAfterSeconds":{callback},"startDelayInSeconds":0,"retried":false,"executed":false,"callbackFromWorker":true,"rateLimitPerFrequency":0,"rateLimitFrequencyInSeconds":1,"workflowPriority":0,"iteration":0,"subworkflowChanged":false,"loopOverTask":false,"workflowTask":{{"name":{task_type},"taskReferenceName":"only_step","type":"SIMPLE","optional":false}}"#,
            id = self.id,
            workflow_id = self.workflow_id,
            status = serde_json::json!(self.status),
            output = self.output_json(),
            retry_count = self.retry_count,
            seq = self.retry_count + 1,
            poll_count = self.poll_count,
            scheduled_time = self.scheduled_time,
            start_time = self.start_time,
            update_time = self.update_time,
            end_time = self.end_time,
            queue_wait = self.start_time.saturating_sub(self.scheduled_time),
            response_timeout = definition.response_timeout_seconds,
            callback = self.callback_after_seconds,
        );
        for (name, text) in [
            ("workerId", &self.worker_id),
            ("domain", &definition.domain),
            ("reasonForIncompletion", &self.reason),
            ("retriedTaskId", &self.retried_task_id),
            ("externalInputPayloadStoragePath", &self.input_path),
            ("externalOutputPayloadStoragePath", &self.output_path),
        ] {
            if let Some(text) = text {
                json.extend([",\"", name, "\":", &Value::from(&**text).to_string()]);
            }
        }
        json.push('}');
        if definition.overrides.is_empty() {
            return json;
        }
        let mut fields: serde_json::Map<_, _> =
            serde_json::from_str(&json).expect("a task with overrides has ordinary input");
        fields.extend(definition.overrides.clone());
        Value::Object(fields).to_string()
    }
}

pub(crate) fn queue_name(task_type: &str, domain: Option<&str>) -> String {
    domain.map_or_else(|| task_type.to_owned(), |domain| format!("{domain}:{task_type}"))
}

pub(crate) fn now_millis() -> u64 {
    let elapsed = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    u64::try_from(elapsed.as_millis()).unwrap_or(u64::MAX)
}
