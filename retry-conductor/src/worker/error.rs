use std::any::Any;
use std::error::Error;
use std::fmt;
use std::time::Duration;

use method_retry::{Failure, find_failure};

use crate::error_chain::describe;
use crate::{BoxError, TaskResult};

/// The server cuts a reason to this many UTF-16 units.
const REASON_LIMIT: usize = 500;
/// Keeps an error that quotes a whole payload from making the update too large to send.
const LOG_LIMIT: usize = 16_000;

/// Any error of a worker. `?` makes one from an `Error`, an `anyhow::Error`, a boxed error or text.
///
/// It is reported as `FAILED_WITH_TERMINAL_ERROR` if [`find_failure`] finds a non-retryable
/// [`Failure`] in it, and otherwise as `FAILED`. The reason is its text and its causes'. The
/// failure's details, and a reason too long for the server to keep, go to the task's log.
pub struct TaskError(BoxError);

impl TaskError {
    pub(crate) fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        match message.or_else(|| payload.downcast_ref::<&str>().copied()) {
            Some(message) => format!("the worker panicked: {message}").into(),
            None => "the worker panicked".into(),
        }
    }

    pub(crate) fn to_result(&self) -> TaskResult {
        let text = self.to_string();
        let reason = first_chars(&text, REASON_LIMIT);
        let result = if self.is_non_retryable() {
            TaskResult::failed_with_terminal_error(reason)
        } else {
            TaskResult::failed(reason)
        };
        let whole_reason = text.encode_utf16().nth(REASON_LIMIT).map(|_| &*text);
        let logs = whole_reason.into_iter().chain(self.details());
        logs.fold(result, |result, log| result.with_log(first_chars(log, LOG_LIMIT)))
    }

    fn failure(&self) -> Option<&dyn Failure> {
        find_failure(&*self.0)
    }
}

fn first_chars(text: &str, count: usize) -> String {
    text.chars().take(count).collect()
}

impl<E: Into<BoxError> + 'static> From<E> for TaskError {
    fn from(error: E) -> Self {
        // anyhow's own conversion wraps the error in a private type, which would hide a `Failure`.
        let error: Box<dyn Any> = Box::new(error);
        let error = match error.downcast::<anyhow::Error>() {
            Ok(error) => error.reallocate_into_boxed_dyn_error_without_backtrace(),
            Err(other) => (*other.downcast::<E>().expect("it was boxed as an E")).into(),
        };
        Self(error)
    }
}

/// Lets an annotated function return a `TaskError` and still stop on a non-retryable failure.
impl Failure for TaskError {
    fn failure_type(&self) -> &str {
        self.failure().map_or("TaskError", Failure::failure_type)
    }

    fn is_non_retryable(&self) -> bool {
        self.failure().is_some_and(Failure::is_non_retryable)
    }

    fn is_cancelled(&self) -> bool {
        self.failure().is_some_and(Failure::is_cancelled)
    }

    fn retry_after(&self) -> Option<Duration> {
        self.failure()?.retry_after()
    }

    fn details(&self) -> Option<&str> {
        self.failure()?.details()
    }

    fn as_error(&self) -> Option<&(dyn Error + 'static)> {
        Some(&*self.0)
    }
}

impl fmt::Display for TaskError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&describe(&*self.0))
    }
}

impl fmt::Debug for TaskError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}
