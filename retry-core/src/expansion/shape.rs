//! Lets a stub retry an unannotated method if it returns a `Result`, under whatever alias.
//! Any other return type passes as the `Ok` of a result that cannot fail.

use std::convert::Infallible;

use super::Probe;
use super::returns::{Returns, ReturnsResult};

impl<T, E> Probe<Result<T, E>, 6> {
    #[inline]
    pub fn __is_result(&self) -> bool {
        true
    }

    #[inline]
    pub fn __returns(&self) -> Returns<T, E> {
        Result::<T, E>::__returns()
    }

    #[inline]
    pub fn __wrap(&self, output: Result<T, E>) -> Result<T, E> {
        output
    }

    #[inline]
    pub fn __unwrap(&self, result: Result<T, E>) -> Result<T, E> {
        result
    }
}

impl<R> Probe<R, 5> {
    #[inline]
    pub fn __is_result(&self) -> bool {
        false
    }

    pub fn __returns(&self) -> Returns<R, Infallible> {
        Result::<R, Infallible>::__returns()
    }

    pub fn __wrap(&self, output: R) -> Result<R, Infallible> {
        Ok(output)
    }

    pub fn __unwrap(&self, Ok(output): Result<R, Infallible>) -> R {
        output
    }
}
