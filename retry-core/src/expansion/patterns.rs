//! Applies the patterns in `do_not_retry`, in the way that the error's type calls for.

use std::borrow::{Borrow, Cow};
use std::io;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use super::Probe;
use super::search::Search;
use crate::driver::Answer;
use crate::failure::ErasedError;
use crate::{Cancelled, FailureClass};

#[inline]
pub fn listed(matches: bool) -> Answer {
    matches.then_some(FailureClass::NonRetryable)
}

impl<E: ErasedError> Probe<E, 6> {
    pub fn __subject<'a>(&self, error: &'a E) -> Search<'a> {
        Search(error.erased())
    }
}

impl<E: Deref<Target: ErasedError>> Probe<E, 5> {
    pub fn __subject<'a>(&self, error: &'a E) -> Search<'a> {
        Search(E::Target::erased(error))
    }
}

impl<E: Borrow<io::Error>> Probe<E, 4> {
    pub fn __subject(&self, error: &E) -> Exact<Cow<'static, io::ErrorKind>> {
        Exact(Cow::Owned(error.borrow().kind()))
    }
}

impl<T> Probe<Box<T>, 3> {
    pub fn __subject<'a>(&self, error: &'a T) -> Exact<&'a T> {
        Exact(error)
    }
}

impl<T> Probe<Arc<T>, 3> {
    pub fn __subject<'a>(&self, error: &'a T) -> Exact<&'a T> {
        Exact(error)
    }
}

impl<E> Probe<E, 2> {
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
