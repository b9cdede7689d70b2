//! An error whose type is known only at run time.

use std::error::Error;

use super::Failure;
use super::chain::{Holder, Registration, as_failure, chain};

/// A `dyn Error`, with the `anyhow::Error` around it if there is one. That can hold two things
/// which its source chain does not show: a context of any type, and a boxed error.
#[derive(Clone, Copy)]
pub struct Erased<'a> {
    pub(crate) error: &'a (dyn Error + 'static),
    pub(crate) anyhow: Option<&'a anyhow::Error>,
}

impl<'a> Erased<'a> {
    /// The error and its causes.
    pub(crate) fn chain(self) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
        let boxed =
            self.anyhow.and_then(anyhow::Error::downcast_ref::<Box<dyn Error + Send + Sync>>);
        chain(Some(boxed.map_or(self.error, |boxed| &**boxed)))
    }

    /// Every failure in it, outermost first.
    pub(crate) fn failures(self) -> impl Iterator<Item = &'a dyn Failure> {
        let contexts = self.anyhow.into_iter().flat_map(move |anyhow| {
            Registration::all().filter_map(move |downcast| {
                let found = downcast(Holder::Anyhow(anyhow))?;
                let in_chain = self.chain().any(|error| downcast(Holder::Error(error)).is_some());
                (!in_chain).then_some(found)
            })
        });
        contexts.chain(self.chain().filter_map(as_failure))
    }
}

impl<'a> From<&'a (dyn Error + 'static)> for Erased<'a> {
    #[inline]
    fn from(error: &'a (dyn Error + 'static)) -> Self {
        Self { error, anyhow: None }
    }
}

/// `anyhow::Error`, and `dyn Error` with or without `Send` and `Sync`.
pub trait ErasedError: 'static {
    fn erased(&self) -> Erased<'_>;
}

impl ErasedError for anyhow::Error {
    fn erased(&self) -> Erased<'_> {
        Erased { error: &**self, anyhow: Some(self) }
    }
}

macro_rules! dyn_errors {
    ($($erased:ty),*) => {$(
        impl ErasedError for $erased {
            fn erased(&self) -> Erased<'_> {
                Erased { error: self, anyhow: None }
            }
        }
    )*};
}

dyn_errors!(dyn Error, dyn Error + Send, dyn Error + Send + Sync);
