//! Whether a call returns its own error type or a `RetryError`.

use crate::error::RetryError;
use crate::session::Ending;

/// The form in which a call returns its error.
pub(crate) trait ErrorForm<E>: Copy {
    type Error;
    const IS_DETAILED: bool;

    fn end<V>(ending: Ending<V, E>) -> Result<V, Self::Error>;
}

/// As the function's own error type.
#[derive(Clone, Copy)]
pub(crate) struct Plain;

impl<E> ErrorForm<E> for Plain {
    type Error = E;
    const IS_DETAILED: bool = false;

    fn end<V>(ending: Ending<V, E>) -> Result<V, E> {
        ending.into_plain()
    }
}

/// As a [`RetryError`].
#[derive(Clone, Copy)]
pub(crate) struct Detail;

impl<E> ErrorForm<E> for Detail {
    type Error = RetryError<E>;
    const IS_DETAILED: bool = true;

    fn end<V>(ending: Ending<V, E>) -> Result<V, RetryError<E>> {
        ending.into_detailed()
    }
}
