//! Whether a call returns its own error type or a `RetryError`.

use crate::error::RetryError;

/// The form in which a call returns its error.
pub(crate) trait ErrorForm<E>: Copy {
    type Error;
    const IS_DETAILED: bool;

    fn from(error: RetryError<E>) -> Self::Error;
}

/// As the function's own error type.
#[derive(Clone, Copy)]
pub(crate) struct Plain;

impl<E> ErrorForm<E> for Plain {
    type Error = E;
    const IS_DETAILED: bool = false;

    fn from(error: RetryError<E>) -> E {
        let own = error.into_own();
        own.expect("the attribute demands a conversion wherever a plain call can be aborted")
    }
}

/// As a [`RetryError`].
#[derive(Clone, Copy)]
pub(crate) struct Detail;

impl<E> ErrorForm<E> for Detail {
    type Error = RetryError<E>;
    const IS_DETAILED: bool = true;

    fn from(error: RetryError<E>) -> RetryError<E> {
        error
    }
}
