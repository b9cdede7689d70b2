//! Options, policies and drivers behind `method-retry`. Depend on that crate instead: it
//! re-exports everything here, together with the attribute and the derive.

#![forbid(unsafe_code)]

mod budget;
#[cfg(feature = "serde")]
mod config;
mod driver;
mod error;
mod failure;
mod hedge;
mod options;
mod policy;
mod protocol;
mod rare;
mod scope;
mod session;
mod stub;
mod time;
#[cfg(feature = "tower")]
pub mod tower;

#[cfg(feature = "grpc")]
pub mod grpc;

#[doc(hidden)]
pub mod expansion;

pub use budget::RetryBudget;
#[cfg(feature = "yaml")]
pub use config::YamlError;
#[cfg(feature = "config")]
pub use config::{AnnotatedFunction, ConfigFault, InvalidConfig, RetryConfig, functions};
pub use driver::{
    AttemptError, Call, Detailed, Retry, retry, retry_blocking, retry_if, retry_if_blocking,
    retry_while, retry_while_blocking,
};
pub use driver::{Lent, RetrySession, retry_with};
#[cfg(feature = "stream")]
pub use driver::{RetryStream, retry_stream};
pub use error::{Aborted, RetryError};
pub use failure::{ApplicationFailure, Cancelled, Failure, FailureClass, find_failure};
pub use hedge::Hedge;
pub use options::{
    Jitter, PolicyField, PolicyLayer, Preset, RetryEvent, RetryOptions, RetryOptionsBuilder,
    RetrySettings,
};
pub use policy::{
    Decision, InvalidOptions, ListedPattern, RetryPolicy, ScheduledAttempt, StopReason,
};
#[cfg(feature = "http")]
pub use protocol::http;
pub use scope::{RetryScope, Scoped};
pub use session::Attempt;
pub use stub::{Method, StubBuilder};
