//! Carries a function's result type to where the macro needs it.

use std::marker::PhantomData;

use super::Probe;
use crate::driver::Outcome;

/// The two halves of a function's `Result`, which the macro cannot name behind an alias.
pub struct Returns<T, E>(PhantomData<fn() -> (T, E)>);

impl<T, E> Clone for Returns<T, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, E> Copy for Returns<T, E> {}

/// Where a bound would leave the types unknown and so cause more errors, a failed lookup of this
/// function causes only one.
pub trait ReturnsResult: Outcome {
    #[inline(always)]
    fn __returns() -> Returns<Self::Ok, Self::Error> {
        Returns(PhantomData)
    }
}

impl<R: Outcome> ReturnsResult for R {}

impl<T, E> Returns<T, E> {
    #[inline(always)]
    pub fn error(self) -> Probe<E> {
        Probe::NEW
    }

    /// Gives an async body its return type. The call is never reached.
    pub fn typed(self) -> Result<T, E> {
        unreachable!()
    }

    /// Runs a blocking body, in which `?` and `return` end one attempt.
    #[inline(always)]
    pub fn run(self, body: impl FnOnce() -> Result<T, E>) -> Option<Result<T, E>> {
        Some(body())
    }
}
