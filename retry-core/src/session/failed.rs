//! An attempt that did not succeed.

use super::hooks::Hooks;
use super::inspected::Inspected;
use crate::error::Aborted;
use crate::failure::{ApplicationFailure, Inspector};

/// How an attempt failed. `V` is an `Ok` value that the call [rejects](super::Check::Rejected).
pub enum Failed<V, E> {
    Error(E),
    /// An `Ok` value that `retry_while` retries.
    NotReady(V),
    /// An `Ok` value that stands for a failure, as a response with a bad status does.
    Response(V, ApplicationFailure),
    /// The body has no result, as when it was cut. The error is what the `Aborted` converts to.
    Aborted(Aborted, Option<E>),
}

impl<V, E> Failed<V, E> {
    /// Gives the value, unless `is_not_ready` holds for it.
    #[inline]
    pub(crate) fn check_ready(
        result: Result<V, E>,
        is_not_ready: impl FnOnce(&V) -> bool,
    ) -> Result<V, Self> {
        let value = result.map_err(Self::Error)?;
        if is_not_ready(&value) { Err(Self::NotReady(value)) } else { Ok(value) }
    }

    /// Gives the response, unless `failure_in` finds that it stands for a failure.
    #[cfg(feature = "tower")]
    #[inline]
    pub(crate) fn check_response(
        result: Result<V, E>,
        failure_in: impl FnOnce(&V) -> Option<ApplicationFailure>,
    ) -> Result<V, Self> {
        let response = result.map_err(Self::Error)?;
        match failure_in(&response) {
            Some(failure) => Err(Self::Response(response, failure)),
            None => Ok(response),
        }
    }

    pub(super) fn aborted(aborted: Aborted, hooks: &mut dyn Hooks<E>) -> Self {
        let converted = hooks.convert(&aborted);
        Self::Aborted(aborted, converted)
    }

    /// The error that patterns and filters see.
    pub(super) fn error(&self) -> Option<&E> {
        match self {
            Self::Error(error) | Self::Aborted(_, Some(error)) => Some(error),
            _ => None,
        }
    }

    pub(super) fn inspect(&self, Inspector { view, .. }: Inspector<E>) -> Inspected<'_> {
        match self {
            Self::Error(error) => Inspected::Error(view(error)),
            Self::NotReady(_) => Inspected::NotReady,
            Self::Response(_, failure) => Inspected::Response(failure),
            Self::Aborted(aborted, error) => Inspected::Aborted(aborted, error.as_ref().map(view)),
        }
    }

    /// What the body returned, if anything.
    pub(super) fn into_result(self) -> Option<Result<V, E>> {
        match self {
            Self::Error(error) => Some(Err(error)),
            Self::NotReady(value) | Self::Response(value, _) => Some(Ok(value)),
            Self::Aborted(..) => None,
        }
    }
}
