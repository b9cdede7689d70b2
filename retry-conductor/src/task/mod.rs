//! What travels between the server and a worker.

mod claim;
mod model;
mod result;

pub(crate) use claim::Claim;
pub use model::{JsonObject, Task, TaskStatus};
pub use result::{TaskLog, TaskResult, TaskResultStatus};
