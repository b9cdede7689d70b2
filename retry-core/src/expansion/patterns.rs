//! Applies the patterns in `do_not_retry`: first by the error's type, then by the pattern's.

use std::error::Error;
use std::io;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use super::Probe;
use crate::driver::Answer;
use crate::failure::{ErasedError, chain, downcast};
use crate::{Cancelled, FailureClass};

type Erased = dyn Error + 'static;

#[inline]
pub fn listed(matches: bool) -> Answer {
    matches.then_some(FailureClass::NonRetryable)
}

impl<E: Deref<Target: ErasedError>> Probe<E, 6> {
    pub fn __subject<'a>(&self, error: &'a E) -> Search<'a> {
        Search(E::Target::erased(error))
    }
}

impl Probe<io::Error, 5> {
    pub fn __subject(&self, error: &io::Error) -> Exact<Box<io::ErrorKind>> {
        Exact(Box::new(error.kind()))
    }
}

impl<T> Probe<Box<T>, 5> {
    pub fn __subject<'a>(&self, error: &'a T) -> Exact<&'a T> {
        Exact(error)
    }
}

impl<T> Probe<Arc<T>, 5> {
    pub fn __subject<'a>(&self, error: &'a T) -> Exact<&'a T> {
        Exact(error)
    }
}

impl<E> Probe<E, 4> {
    pub fn __subject<'a>(&self, error: &'a E) -> Exact<&'a E> {
        Exact(error)
    }
}

/// A value of a known type, which the pattern must have too.
pub struct Exact<P>(P);

impl<P: Deref> Exact<P> {
    pub fn pattern(&self, test: impl Fn(&P::Target) -> bool) -> Verdict {
        Verdict(test(&self.0))
    }
}

pub struct Verdict(bool);

impl Verdict {
    pub fn __matches(&self) -> bool {
        self.0
    }
}

/// An erased error, to be searched for the pattern's own type.
pub struct Search<'a>(&'a Erased);

impl<'a> Search<'a> {
    pub fn pattern<T, F: Fn(&T) -> bool>(&self, test: F) -> Searching<'a, T, F> {
        Searching(Downcasting(self.0, Test(test, PhantomData)))
    }
}

pub struct Searching<'a, T, F>(Downcasting<'a, T, F>);

impl<F: Fn(&io::ErrorKind) -> bool> Searching<'_, io::ErrorKind, F> {
    pub fn __matches(&self) -> bool {
        let Downcasting(error, Test(test, _)) = &self.0;
        let mut found = chain(Some(*error)).filter_map(downcast::<io::Error>);
        found.any(|error| test(&error.kind()))
    }
}

impl<'a, T, F> Deref for Searching<'a, T, F> {
    type Target = Downcasting<'a, T, F>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// The rung below [`Searching`], for every type but `io::ErrorKind`.
pub struct Downcasting<'a, T, F>(&'a Erased, Test<T, F>);

impl<T, F: Fn(&T) -> bool> Downcasting<'_, T, F> {
    pub fn __matches(&self) -> bool
    where
        T: Searchable,
    {
        chain(Some(self.0)).filter_map(T::find).any(&self.1.0)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an `Error`, so an erased error can never hold one",
    label = "write a pattern of an error type, or an `io::ErrorKind`"
)]
pub trait Searchable: 'static {
    fn find(error: &Erased) -> Option<&Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Error + 'static> Searchable for T {
    fn find(error: &Erased) -> Option<&T> {
        downcast(error)
    }
}

/// A pattern that ends in `Cancelled`, with its type inferred from the pattern alone, so that
/// ours can be told from the user's.
pub struct Suspect<T, F>(Test<T, F>);

pub fn suspect<T, F: Fn(&T) -> bool>(test: F) -> Suspect<T, F> {
    Suspect(Test(test, PhantomData))
}

/// Implemented by nothing, for its message.
#[diagnostic::on_unimplemented(
    message = "`Cancelled` is never retried, so it cannot be listed in `do_not_retry`",
    label = "remove this entry"
)]
pub trait Listable {}

impl<F> Suspect<Cancelled, F> {
    pub fn __cleared<T>(&self) -> fn(&T) -> bool
    where
        F: Listable,
    {
        |_| true
    }
}

impl<T, F> Deref for Suspect<T, F> {
    type Target = Test<T, F>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// A pattern of type `T`, as the closure `F`.
pub struct Test<T, F>(F, PhantomData<fn(&T)>);

impl<T, F> Test<T, F> {
    pub fn __cleared(&self) -> &F {
        &self.0
    }
}
