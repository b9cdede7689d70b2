//! Drives workers. Each has a lane: one poller, and slots that each work on one task at a time.

mod builder;
mod lane;
mod leases;
mod options;
mod poller;
mod rescue;
mod run;
mod settings;
mod shutdown;
mod slot;
mod summary;

pub use builder::Runner;
pub use options::WorkerOptions;
pub use shutdown::termination_signal;
pub use summary::Summary;
