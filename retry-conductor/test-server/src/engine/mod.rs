//! Conductor's task life cycle, without HTTP.

mod new_task;
mod queues;
mod record;
mod update;

pub use new_task::NewTask;
pub(crate) use queues::Engine;
pub use queues::Progress;
pub use record::{LogEntry, Status, TaskRecord};
pub(crate) use record::{now_millis, queue_name};
pub(crate) use update::{Rejection, Update};

/// Payloads above this many bytes live in external storage.
const EXTERNAL_ABOVE: usize = 3072 * 1024;
/// Payloads above this many bytes fail their task.
const REFUSED_ABOVE: usize = 10240 * 1024;
