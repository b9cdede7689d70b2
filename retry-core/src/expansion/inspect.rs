//! Picks the way to look into an error that shows the most.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::ops::Deref;

use super::probe::{Probe, ladder};
use super::unseen_anyhow::{ByDerefToAnyhow, UnseenAnyhow};
use crate::failure::{
    ByDebug, ByDerefToError, ByDerefToFailure, ByDisplay, ByError, ByFailure, ByFailureAndError,
    Failure, Inspect, Opaque, View,
};

macro_rules! ways {
    ($($(#[$attribute:meta])* $rung:ident ($($bounds:tt)*) => $way:ident,)*) => {
        ladder!(fn inspect: $($rung),*);

        $(impl<E: $($bounds)*> $rung<E> {
            #[inline]
            $(#[$attribute])*
            pub fn way(&self) -> PhantomData<(E, $way)> {
                PhantomData
            }
        })*
    };
}

ways! {
    AsFailureAndError (Failure + Error) => ByFailureAndError,
    AsOnlyFailure (Failure) => ByFailure,
    #[deprecated = "enable method-retry's feature `anyhow`, or a veto in this error's `context` is not seen"]
    AsUnseenAnyhow (UnseenAnyhow) => ByDerefToFailure,
    #[deprecated = "enable method-retry's feature `anyhow`, or a veto in this error's `context` is not seen"]
    AsPointerToUnseenAnyhow (Deref<Target: UnseenAnyhow + Sized>) => ByDerefToAnyhow,
    AsPointerToFailure (Deref<Target: Failure>) => ByDerefToFailure,
    AsError (Error) => ByError,
    AsPointerToError (Deref<Target: Error + Sized>) => ByDerefToError,
    AsDisplay (Display) => ByDisplay,
    AsDebug (Debug) => ByDebug,
    AsAnything () => Opaque,
}

impl<E> Probe<E> {
    /// For a `dyn Error` that borrows. Method lookup ignores lifetimes, and would pick a rung that
    /// needs it to be `'static`.
    pub fn inspect_borrowed(self) -> AsError<E> {
        AsError(PhantomData)
    }
}

pub fn view<E, I: Inspect<E>>(_way: PhantomData<(E, I)>, error: &E) -> View<'_> {
    I::view(error)
}

pub fn variant_name<E, I: Inspect<E>>(
    _way: PhantomData<(E, I)>,
    variant: &str,
) -> Option<&'static str> {
    I::variant_name(variant)
}

/// Reaches the failure in a transparent field by dereferencing.
pub trait AsFailure {
    fn __as_failure(&self) -> &Self {
        self
    }
}

impl<T: Failure + ?Sized> AsFailure for T {}
