use std::any::Any;
use std::error::Error;
use std::fmt;
use std::time::Duration;

use method_retry::{Failure, FailureClass};

use crate::error_chain::{BoxError, describe};
use crate::task::TaskResult;

/// The server cuts a reason to this many UTF-16 units.
const REASON_LIMIT: usize = 500;
/// Keeps an error that quotes a whole payload from making the update too large to send.
const LOG_LIMIT: usize = 16_000;

/// Any error of a worker. `?` makes one from an `Error`, an `anyhow::Error`, a boxed error or text.
///
/// It is reported as `FAILED_WITH_TERMINAL_ERROR` if a [`Failure`] anywhere in it is non-retryable
/// or a cancellation, and otherwise as `FAILED`. The reason is its text and its causes', with no
/// user, password or query in a URL. The failure's details, and a reason too long for the server to
/// keep, go to the task's log.
///
/// ```
/// use method_retry::{ApplicationFailure, Failure};
/// use method_retry_conductor::TaskError;
///
/// let declined = ApplicationFailure::non_retryable("Declined", "no funds");
/// assert!(TaskError::from(anyhow::anyhow!("paying").context(declined)).is_non_retryable());
/// ```
pub struct TaskError(anyhow::Error);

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
        let result = match FailureClass::of(self) {
            FailureClass::NonRetryable | FailureClass::Cancelled => {
                TaskResult::failed_with_terminal_error(reason)
            }
            _ => TaskResult::failed(reason),
        };
        let whole_reason = text.encode_utf16().nth(REASON_LIMIT).map(|_| &*text);
        let logs = whole_reason.into_iter().chain(self.details());
        logs.fold(result, |result, log| result.with_log(first_chars(log, LOG_LIMIT)))
    }
}

fn first_chars(text: &str, count: usize) -> String {
    text.chars().take(count).collect()
}

impl<E: Into<BoxError> + 'static> From<E> for TaskError {
    fn from(error: E) -> Self {
        // In a box, an `anyhow::Error` would no longer show its contexts.
        let error: Box<dyn Any> = Box::new(error);
        Self(match error.downcast() {
            Ok(error) => *error,
            Err(other) => anyhow::Error::from_boxed(
                (*other.downcast::<E>().expect("it was boxed as an E")).into(),
            ),
        })
    }
}

/// Lets an annotated function return a `TaskError` and still stop on a non-retryable failure.
impl Failure for TaskError {
    fn failure_type(&self) -> &str {
        Some(self.0.failure_type()).filter(|name| !name.is_empty()).unwrap_or("TaskError")
    }

    fn is_non_retryable(&self) -> bool {
        self.0.is_non_retryable()
    }

    fn can_be_overruled(&self) -> bool {
        self.0.can_be_overruled()
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after()
    }

    fn details(&self) -> Option<&str> {
        self.0.details()
    }

    fn wrapped(&self) -> Option<&dyn Failure> {
        Some(&self.0)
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
