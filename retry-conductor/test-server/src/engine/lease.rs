//! A lease extension reads a task's row and writes all of it back, with no lock in between.

use super::{Engine, TaskRecord, now_millis};

/// The row as an extension read it.
pub(crate) struct Extension {
    index: usize,
    row: TaskRecord,
}

impl Engine {
    pub(super) fn begin_extension(&mut self, index: usize) -> Box<Extension> {
        let task = &mut self.tasks[index];
        task.extensions_in_flight += 1;
        Box::new(Extension { index, row: task.clone() })
    }

    /// Undoes whatever has happened to the task since it was read. Logs are stored apart.
    pub(crate) fn end_extension(&mut self, Extension { index, row }: Extension) {
        let now = &self.tasks[index];
        let row = TaskRecord {
            update_time: now_millis(),
            lease_extensions: now.lease_extensions + 1,
            extensions_in_flight: now.extensions_in_flight - 1,
            raced_results: now.raced_results,
            logs: now.logs.clone(),
            ..row
        };
        self.overwrite(index, row);
    }
}
