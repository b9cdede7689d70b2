//! Retries.

#![forbid(unsafe_code)]

#[cfg(feature = "yaml")]
pub use method_retry_core::YamlError;
#[cfg(feature = "http")]
pub use method_retry_core::http;
#[cfg(feature = "tower")]
pub use method_retry_core::tower;
pub use method_retry_core::{
    Aborted, ApplicationFailure, Attempt, AttemptError, Call, Cancelled, Decision, Detailed,
    Failure, FailureClass, InvalidOptions, Jitter, ListedPattern, Method, PolicyLayer, Retry,
    RetryBudget, RetryError, RetryEvent, RetryOptions, RetryOptionsBuilder, RetryPolicy,
    RetrySettings, ScheduledAttempt, StopReason, StubBuilder, find_failure, register_failure,
    retry, retry_blocking, retry_if, retry_if_blocking, retry_while, retry_while_blocking,
};
pub use method_retry_macros::{Failure, method_retry};

#[doc(hidden)]
pub use method_retry_core::expansion as __private;
