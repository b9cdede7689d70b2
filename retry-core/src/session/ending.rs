//! What a call returns when it gives up.

use super::failed::Failed;
use super::step::Stop;
use crate::error::RetryError;
use crate::failure::Inspector;

/// The last failure of a call, and why there is no further attempt.
pub(crate) struct Ending<V, E> {
    pub(super) failed: Failed<V, E>,
    pub(super) stop: Stop,
    pub(super) inspector: Inspector<E>,
}

impl<V, E> Ending<V, E> {
    /// With the function's own error. A value is returned as it is.
    pub(crate) fn into_plain(self) -> Result<V, E> {
        match self.failed {
            Failed::Error(error) | Failed::Aborted(_, Some(error)) => Err(error),
            Failed::NotReady(value) | Failed::Response(value, _) => Ok(value),
            Failed::Aborted(_, None) => {
                unreachable!("the attribute demands a conversion wherever a call can be aborted")
            }
        }
    }

    /// The same, with a `RetryError`.
    pub(crate) fn into_detailed(self) -> Result<V, RetryError<E>> {
        let Self { failed, stop: Stop { reason, attempts }, inspector } = self;
        match failed {
            Failed::Error(error) => Err(RetryError::failed(reason, attempts, error, inspector)),
            Failed::NotReady(value) | Failed::Response(value, _) => Ok(value),
            Failed::Aborted(aborted, error) => {
                Err(RetryError::aborted(reason, aborted, error, inspector))
            }
        }
    }
}
