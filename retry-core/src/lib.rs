//! Options, policies and drivers behind `method-retry`. Depend on that crate instead: it
//! re-exports everything here, together with the attribute and the derive.

#![forbid(unsafe_code)]
#![expect(
    clippy::inline_always,
    reason = "a first success is cheap only where the constant annotation folds into its caller"
)]

mod annotation;
mod budget;
#[cfg(feature = "serde")]
mod config;
mod driver;
mod error;
mod failure;
mod observe;
mod options;
mod policy;
mod protocol;
mod settings;
mod stub;
#[cfg(feature = "tower")]
pub mod tower;

#[doc(hidden)]
pub mod expansion;

pub use budget::RetryBudget;
#[cfg(feature = "yaml")]
pub use config::YamlError;
pub use driver::{
    Attempt, AttemptError, Call, Detailed, Retry, retry, retry_blocking, retry_if,
    retry_if_blocking, retry_while, retry_while_blocking,
};
pub use error::{Aborted, InvalidOptions, RetryError, StopReason};
pub use failure::{ApplicationFailure, Cancelled, Failure, FailureClass, find_failure};
pub use observe::RetryEvent;
pub use options::{Jitter, RetryOptions, RetryOptionsBuilder};
pub use policy::{Decision, ListedPattern, PolicyLayer, RetryPolicy, ScheduledAttempt};
#[cfg(feature = "http")]
pub use protocol::http;
pub use settings::RetrySettings;
pub use stub::{Method, StubBuilder};
