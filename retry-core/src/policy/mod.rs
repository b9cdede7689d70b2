//! A merged, validated policy, and what it decides.

mod decision;
mod explain;
mod growth;
#[cfg(feature = "config")]
mod installed;
#[cfg(not(feature = "config"))]
#[path = "uninstalled.rs"]
mod installed;
mod invalid;
mod list;
mod merge;
mod merged;
mod schedule;
mod stop_reason;

pub use decision::Decision;
pub(crate) use installed::Snapshot;
#[cfg(feature = "config")]
pub(crate) use installed::{FunctionConfig, install};
pub use invalid::InvalidOptions;
pub(crate) use invalid::Setting;
pub(crate) use list::List;
pub use list::{ListedPattern, VariantName};
pub use merge::Sources;
pub use merged::RetryPolicy;
pub use schedule::ScheduledAttempt;
pub use stop_reason::StopReason;
