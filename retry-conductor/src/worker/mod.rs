//! The code that users write: what to do with a task.

mod error;
mod function;
mod input;
mod interface;

pub use error::TaskError;
pub use function::{FnWorker, create, create_typed};
pub use interface::Worker;
