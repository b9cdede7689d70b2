//! What an `on_retry` hook sees.

use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

/// A retry that is about to wait.
///
/// The attribute's `on_retry` sees the function's own error type as `E`. The hook in
/// [`RetryOptions`](crate::RetryOptions) serves any function, so it sees `dyn Error`.
///
/// ```
/// let noisy = method_retry::RetryOptions::builder()
///     .on_retry(|retry| eprintln!("attempt {} failed: {}", retry.attempt(), retry.failure_type()));
/// ```
pub struct RetryEvent<'a, E: ?Sized = dyn Error + 'a> {
    /// Called only if someone reads the name, which for a method takes a shared lock.
    pub(crate) function: fn() -> &'static str,
    pub(crate) attempt: u32,
    pub(crate) wait: Duration,
    pub(crate) failure_type: &'a str,
    pub(crate) error: Option<&'a E>,
}

impl<'a, E: ?Sized> RetryEvent<'a, E> {
    /// The path of the function, closure or service that is retried.
    #[must_use]
    pub fn function(&self) -> &'static str {
        (self.function)()
    }

    /// The number of the attempt that failed, from 1.
    #[must_use]
    pub fn attempt(&self) -> u32 {
        self.attempt
    }

    /// The wait before the next attempt, with jitter and any server hint applied.
    #[must_use]
    pub fn wait(&self) -> Duration {
        self.wait
    }

    /// The error's failure type, or else the path of its type, or `Error` if even that is erased.
    /// It is `TimedOut` for an attempt that was cut, and `NotReady` for an `Ok` value that is retried.
    #[must_use]
    pub fn failure_type(&self) -> &'a str {
        self.failure_type
    }

    /// The attempt's error, unless it was cut or returned `Ok`.
    #[must_use]
    pub fn error(&self) -> Option<&'a E> {
        self.error
    }

    pub(crate) fn with_error<T: ?Sized>(&self, error: Option<&'a T>) -> RetryEvent<'a, T> {
        RetryEvent {
            function: self.function,
            attempt: self.attempt,
            wait: self.wait,
            failure_type: self.failure_type,
            error,
        }
    }
}

impl<E: ?Sized + fmt::Debug> fmt::Debug for RetryEvent<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("RetryEvent").field("function", &self.function()))
            .field("attempt", &self.attempt)
            .field("wait", &self.wait)
            .field("failure_type", &self.failure_type)
            .field("error", &self.error)
            .finish()
    }
}

/// The `on_retry` hook of run-time options.
#[derive(Clone)]
pub(crate) struct Hook(Arc<dyn Fn(&RetryEvent<'_>) + Send + Sync>);

impl Hook {
    pub(crate) fn new(hook: impl Fn(&RetryEvent<'_>) + Send + Sync + 'static) -> Self {
        Self(Arc::new(hook))
    }

    pub(crate) fn call(&self, event: &RetryEvent<'_>) {
        (self.0)(event);
    }
}

impl PartialEq for Hook {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<hook>")
    }
}
