//! Local activities, which the SDK retries in the workflow's own worker.

mod deadline;
mod error;
mod execute;
mod list;
mod options;

pub(crate) use deadline::time_left;
pub use execute::execute_local_activity;
pub(crate) use list::unlisted_type;
pub use options::{LocalActivityOptions, local_activity_options};
