#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod attempt;
mod local;
mod policy;
mod sdk_error;
mod stop_reason;

pub use attempt::{activity_error, run_activity, run_workflow};
pub use local::{LocalActivityOptions, execute_local_activity, local_activity_options};
pub use policy::{Annotated, PolicyError, activity_options, child_workflow_options};
pub use stop_reason::{activity_stop_reason, child_workflow_stop_reason};
