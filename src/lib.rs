//! Give a function its retry policy with one attribute, and override any part of it at run time.
//!
//! ```
//! use std::{io, time::Duration};
//! use method_retry::{RetryOptions, method_retry};
//!
//! #[method_retry(
//!     initial_interval_secs = 1,
//!     maximum_attempts = 3,
//!     do_not_retry = [io::ErrorKind::NotFound],
//! )]
//! async fn connect() -> io::Result<()> {
//!     Err(io::ErrorKind::ConnectionRefused.into())
//! }
//!
//! # #[tokio::main] async fn main() {
//! let quick = RetryOptions::builder().initial_interval(Duration::from_millis(1)).build();
//! assert_eq!(connect().with_options(&quick).await.unwrap_err().attempts(), 3);
//! # }
//! ```
//!
//! | To | See |
//! |---|---|
//! | Annotate a function or a trait | [`method_retry`](macro@method_retry) |
//! | Override a policy | [`RetryOptions`], [`RetrySettings`] |
//! | Share a policy among functions | [`Preset`] |
//! | Change policies by name, while the program runs | `RetryConfig`, with the feature `config` |
//! | Let an error say whether to retry it | [`Failure`](trait@Failure) |
//! | Learn why a call gave up | [`RetryError`] |
//! | Retry without an annotation | [`retry`], [`retry_blocking`] |
//! | Write the loop yourself | [`RetrySession`] |
//! | Set a deadline, or shut down | [`RetryScope`] |
//! | Bound retries in an outage | [`Jitter`], [`RetryBudget`] |
//! | Cut tail latency | [`Hedge`] |
//!
//! The [`manual`] has a page for each task.

#![forbid(unsafe_code)]

pub use method_retry_core::Hedge;
#[cfg(feature = "yaml")]
pub use method_retry_core::YamlError;
#[cfg(feature = "grpc")]
pub use method_retry_core::grpc;
#[cfg(feature = "http")]
pub use method_retry_core::http;
#[cfg(feature = "tower")]
pub use method_retry_core::tower;
pub use method_retry_core::{
    Aborted, ApplicationFailure, Attempt, AttemptError, Call, Cancelled, Decision, Detailed,
    Failure, FailureClass, InvalidOptions, Jitter, ListedPattern, Method, PolicyField, PolicyLayer,
    Preset, Retry, RetryBudget, RetryError, RetryEvent, RetryOptions, RetryOptionsBuilder,
    RetryPolicy, RetryScope, RetrySettings, ScheduledAttempt, Scoped, StopReason, StubBuilder,
    find_failure, register_failure, retry, retry_blocking, retry_if, retry_if_blocking,
    retry_while, retry_while_blocking,
};
#[cfg(feature = "config")]
pub use method_retry_core::{
    AnnotatedFunction, ConfigFault, InvalidConfig, RetryConfig, functions,
};
pub use method_retry_core::{Lent, RetrySession, retry_with};
#[cfg(feature = "stream")]
pub use method_retry_core::{RetryStream, retry_stream};
pub use method_retry_macros::Failure;
/// Gives a function its retry policy, or a trait its stub.
///
#[doc = include_str!("manual/links.md")]
#[doc = include_str!("../docs/attribute.md")]
pub use method_retry_macros::method_retry;

#[doc(hidden)]
pub use method_retry_core::expansion as __private;

#[cfg(any(doc, doctest))]
pub mod manual;
