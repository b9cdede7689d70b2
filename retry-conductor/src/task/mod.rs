//! What travels between the server and a worker.

mod claim;
mod model;
mod result;

pub(crate) use claim::Claim;
pub use model::{Task, TaskStatus};
pub use result::{TaskLog, TaskResult, TaskResultStatus};

/// A task's input or output, which Conductor requires to be an object.
pub type JsonObject = serde_json::Map<String, serde_json::Value>;
