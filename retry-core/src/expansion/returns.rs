//! Carries a function's result type to where the macro needs it.

use std::convert::Infallible;
use std::marker::PhantomData;

use super::probe::{Probe, ladder};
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
    #[inline]
    fn __returns() -> Returns<Self::Ok, Self::Error> {
        Returns(PhantomData)
    }
}

impl<R: Outcome> ReturnsResult for R {}

impl<T, E> Returns<T, E> {
    #[inline]
    pub fn value(self) -> Probe<T> {
        Probe::NEW
    }

    #[inline]
    pub fn error(self) -> Probe<E> {
        Probe::NEW
    }

    /// Gives an async body its return type. The call is never reached.
    pub fn typed(self) -> Result<T, E> {
        unreachable!()
    }

    /// Runs a blocking body, in which `?` and `return` end one attempt.
    #[inline]
    pub fn run(self, body: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        body()
    }
}

// A stub retries an unannotated method if it returns a `Result`, under whatever alias. Any other
// return type passes as the `Ok` of a result that cannot fail.
ladder!(fn if_result: IsResult, IsNotResult);

impl<T, E> IsResult<Result<T, E>> {
    #[inline]
    pub fn holds(&self) -> bool {
        true
    }

    #[inline]
    pub fn returns(&self) -> Returns<T, E> {
        Returns(PhantomData)
    }

    #[inline]
    pub fn wrap(&self, output: Result<T, E>) -> Result<T, E> {
        output
    }

    #[inline]
    pub fn unwrap(&self, result: Result<T, E>) -> Result<T, E> {
        result
    }
}

impl<R> IsNotResult<R> {
    #[inline]
    pub fn holds(&self) -> bool {
        false
    }

    pub fn returns(&self) -> Returns<R, Infallible> {
        Returns(PhantomData)
    }

    pub fn wrap(&self, output: R) -> Result<R, Infallible> {
        Ok(output)
    }

    pub fn unwrap(&self, Ok(output): Result<R, Infallible>) -> R {
        output
    }
}
