use serde::Deserialize;
use serde_json::value::RawValue;

use super::Task;

/// A task that the server now counts as ours, and so must be answered even if it is unreadable.
pub(crate) struct Claim {
    pub(crate) task: Task,
    /// False if only the ids could be decoded.
    pub(crate) is_readable: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ids {
    task_id: String,
    workflow_instance_id: String,
}

impl Claim {
    /// Decodes one task. Without both ids there is no way to answer it, and so no claim.
    pub(crate) fn decode(json: &str) -> Option<Self> {
        let claim = if let Ok(task) = serde_json::from_str(json) {
            Self { task, is_readable: true }
        } else {
            let Ids { task_id, workflow_instance_id } = serde_json::from_str(json).ok()?;
            let task = Task { task_id, workflow_instance_id, ..Task::default() };
            Self { task, is_readable: false }
        };
        let Task { task_id, workflow_instance_id, .. } = &claim.task;
        (!task_id.is_empty() && !workflow_instance_id.is_empty()).then_some(claim)
    }

    /// Decodes each element of an array alone, so that a bad one does not strand the others.
    pub(crate) fn decode_batch(json: &[u8]) -> Option<Vec<Self>> {
        let elements: Vec<&RawValue> = serde_json::from_slice(json).ok()?;
        let claims = elements.into_iter().filter_map(|element| {
            let claim = Self::decode(element.get());
            if claim.is_none() {
                tracing::error!("skipped a polled task that has no task id or workflow id");
            }
            claim
        });
        Some(claims.collect())
    }
}
