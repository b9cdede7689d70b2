//! Finds failures inside an erased error.

use std::error::Error;
use std::sync::Arc;
use std::{io, iter};

use super::Failure;
use crate::error::gave_up;

/// Ends the search of an error that is its own source.
const LONGEST_CHAIN: usize = 1024;

/// An error and its causes, through `io::Error` payloads, and no further than a `RetryError`.
pub(crate) fn chain<'a>(
    first: Option<&'a (dyn Error + 'static)>,
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(first, |&error| first_cause(error, Some(error))).take(LONGEST_CHAIN)
}

/// The next link of a chain. `known` is the same error, if it can be downcast.
#[inline]
pub(super) fn first_cause<'a>(
    error: &'a dyn Error,
    known: Option<&'a (dyn Error + 'static)>,
) -> Option<&'a (dyn Error + 'static)> {
    match known.and_then(downcast::<io::Error>) {
        // Its `source()` skips the error that it wraps.
        Some(io) => Some(io.get_ref()?),
        None => error.source().filter(|_| gave_up(error).is_none()),
    }
}

/// This one error as a `T`, which may be in a `Box` or an `Arc`.
pub fn downcast<'a, T: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
    (error.downcast_ref())
        .or_else(|| error.downcast_ref::<Box<T>>().map(|boxed| &**boxed))
        .or_else(|| error.downcast_ref::<Arc<T>>().map(|shared| &**shared))
}

/// The first [`Failure`] in an erased error or among its causes.
///
/// It knows this library's errors, `io::Error`, every non-generic type that derives `Failure`, and
/// those named in [`register_failure!`](crate::register_failure).
#[must_use]
pub fn find_failure<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a dyn Failure> {
    chain(Some(error)).find_map(as_failure)
}

pub(super) fn as_failure<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a dyn Failure> {
    if let Some(marker) = gave_up(error) {
        return Some(marker);
    }
    Registration::all().find_map(|downcast| downcast(Holder::Error(error)))
}

/// Something that may be, or may have as its context, an error of a given type.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Error(&'a (dyn Error + 'static)),
    Anyhow(&'a anyhow::Error),
}

type Downcast = for<'a> fn(Holder<'a>) -> Option<&'a dyn Failure>;

/// A downcast to one type that implements [`Failure`].
pub struct Registration(pub Downcast);

impl Registration {
    pub(super) fn all() -> impl Iterator<Item = Downcast> {
        inventory::iter::<Self>.into_iter().map(|registered| registered.0)
    }
}

inventory::collect!(Registration);

/// Lets a hand-written [`Failure`](crate::Failure), or one instance of a generic one, keep its
/// meaning inside `anyhow::Error` or `Box<dyn Error>`. Name each type once, in item position:
/// `register_failure!(MyError, Wrapper<u32>);`
#[macro_export]
macro_rules! register_failure {
    ($($failure:ty),+ $(,)?) => {$(
        $crate::expansion::inventory::submit! {
            $crate::expansion::Registration(|holder| {
                let found = <$crate::expansion::Probe<$failure>>::NEW.__downcast(holder);
                found.map(|it| it as &dyn $crate::Failure)
            })
        }
    )+};
}

register_failure!(
    io::Error,
    crate::Aborted,
    crate::ApplicationFailure,
    crate::Cancelled,
    crate::InvalidOptions,
);
