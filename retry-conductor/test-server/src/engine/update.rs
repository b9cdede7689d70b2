use serde::Deserialize;
use serde_json::value::RawValue;

use super::lease::Extension;
use super::{Engine, LogEntry, Status, now_millis};

/// Payloads above this many bytes fail their task.
const REFUSED_ABOVE: usize = 10240 * 1024;
const REASON_UTF16_UNITS: usize = 500;
const LOGS_PER_UPDATE: usize = 10;

/// A `TaskResult`, as the server reads it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Update {
    task_id: Option<String>,
    workflow_instance_id: Option<String>,
    pub(crate) status: Status,
    pub(crate) worker_id: Option<String>,
    output_data: Option<Box<RawValue>>,
    callback_after_seconds: Option<u64>,
    reason_for_incompletion: Option<String>,
    external_output_payload_storage_path: Option<String>,
    logs: Option<Vec<LogEntry>>,
    extend_lease: Option<bool>,
}

pub(crate) enum Rejection {
    Unreadable,
    MissingId,
    NotFound,
}

/// What is left to do of an update.
pub(crate) enum Applied {
    Wholly,
    /// A lease extension has read its task, and has yet to write it back.
    Partly(Box<Extension>),
}

impl Engine {
    /// Applies an update in the order that Conductor does, and gives the task's position.
    pub(crate) fn update(&mut self, update: Update) -> Result<(usize, Applied), Rejection> {
        let output = update.output_data;
        if output.as_ref().is_some_and(|output| !output.get().starts_with('{'))
            || update.status == Status::Canceled && !self.version.accepts_canceled()
        {
            return Err(Rejection::Unreadable);
        }
        let required =
            |id: Option<String>| id.filter(|id| !id.is_empty()).ok_or(Rejection::MissingId);
        let task_id = required(update.task_id)?;
        let workflow_id = required(update.workflow_instance_id)?;
        let index = self.find(&task_id).ok_or(Rejection::NotFound)?;
        let extends_lease = update.extend_lease == Some(true) && self.version.extends_leases();
        if !extends_lease && !self.knows_workflow(&workflow_id) {
            return Err(Rejection::NotFound);
        }

        let task = &mut self.tasks[index];
        if task.status.is_terminal() {
            return Ok((index, Applied::Wholly));
        }
        if extends_lease {
            return Ok((index, Applied::Partly(self.begin_extension(index))));
        }

        task.raced_results += u32::from(task.extensions_in_flight > 0);
        task.update_time = now_millis();
        task.worker_id = update.worker_id;
        task.callback_after_seconds = update.callback_after_seconds.unwrap_or(0);
        task.reason = update.reason_for_incompletion.map(|reason| {
            let units: Vec<_> = reason.encode_utf16().take(REASON_UTF16_UNITS).collect();
            String::from_utf16_lossy(&units)
        });
        let logs = update.logs.into_iter().flatten().take(LOGS_PER_UPDATE);
        task.logs.extend(logs.map(|log| LogEntry { task_id: Some(task_id.clone()), ..log }));
        task.output_path = update.external_output_payload_storage_path;
        task.output = output;

        let mut status = update.status;
        if let Some(large) = task.output.take_if(|output| output.get().len() > self.external_above)
        {
            if large.get().len() > REFUSED_ABOVE {
                status = Status::FailedWithTerminalError;
                task.reason = Some("The payload is greater than the permissible limit".to_owned());
            } else {
                let path = format!("task/output/moved-{index}.json");
                self.payloads.insert(path.clone(), large.get().to_owned().into());
                task.output_path = Some(path);
            }
        }
        match status {
            Status::InProgress => self.hand_back(index),
            terminal => self.finish(index, terminal),
        }
        Ok((index, Applied::Wholly))
    }
}
