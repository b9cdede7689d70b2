//! Conductor's task life cycle, without HTTP.

mod lease;
mod new_task;
mod queues;
mod record;
mod update;

pub use new_task::NewTask;
pub(crate) use queues::Engine;
pub use queues::Progress;
pub use record::{LogEntry, Status, TaskRecord};
pub(crate) use record::{now_millis, queue_name};
pub(crate) use update::{Applied, Rejection, Update};
