//! Searches an erased error for the type of a pattern.

use std::error::Error;
use std::io;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::failure::{Erased, downcast};

pub struct Search<'a>(pub(super) Erased<'a>);

impl<'a> Search<'a> {
    pub fn pattern<T, F: Fn(&T) -> bool>(&self, test: F) -> ForKind<'a, T, F> {
        ForKind(ForShared(ForAny { error: self.0, test, pattern: PhantomData }))
    }
}

/// The top of a ladder like a probe's, on the pattern's type `T`.
pub struct ForKind<'a, T, F>(ForShared<'a, T, F>);

impl<F: Fn(&io::ErrorKind) -> bool> ForKind<'_, io::ErrorKind, F> {
    pub fn __matches(&self) -> bool {
        let mut found = self.error.chain().filter_map(downcast::<io::Error>);
        found.any(|error| (self.test)(&error.kind()))
    }
}

/// For a type that can also be the context of an `anyhow::Error`.
pub struct ForShared<'a, T, F>(ForAny<'a, T, F>);

impl<T: Error + Send + Sync + 'static, F: Fn(&T) -> bool> ForShared<'_, T, F> {
    pub fn __matches(&self) -> bool {
        let context = self.error.anyhow.and_then(anyhow::Error::downcast_ref);
        context.is_some_and(&self.test) || self.0.__matches()
    }
}

pub struct ForAny<'a, T, F> {
    error: Erased<'a>,
    test: F,
    pattern: PhantomData<fn(&T)>,
}

impl<T, F: Fn(&T) -> bool> ForAny<'_, T, F> {
    pub fn __matches(&self) -> bool
    where
        T: Searchable,
    {
        self.error.chain().filter_map(T::find).any(&self.test)
    }
}

macro_rules! ladder {
    ($($upper:ident $lower:ident,)*) => {$(
        impl<'a, T, F> Deref for $upper<'a, T, F> {
            type Target = $lower<'a, T, F>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    )*};
}

ladder!(ForKind ForShared, ForShared ForAny,);

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an `Error`, so an erased error can never hold one",
    label = "write a pattern of an error type, or an `io::ErrorKind`"
)]
pub trait Searchable: 'static {
    fn find<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Error + 'static> Searchable for T {
    fn find<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
        downcast(error)
    }
}
