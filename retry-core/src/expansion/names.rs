//! Checks the names in a list against the error type, at compile time.

use std::error::Error;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use super::probe::ladder;
use crate::failure::Failure;

/// A derived `Failure` with no causes, so that all its names are known.
pub trait KnownNames {}

/// The type has the name with this hash.
pub trait Name<const HASH: u64> {}

/// The macro makes each listed name a type, with this impl for every `E` that has its hash.
pub trait NameOf<E> {}

/// The same, with a message that shows the name and no hash.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no failure type `{N}`",
    label = "this name can never match",
    note = "names match exactly, case included, and a variant can also be listed by its path",
    note = "variants have names only with `#[derive(Failure)]`, and a generic error with the bound `E: Failure`"
)]
pub trait CanBeNamed<N> {}

#[diagnostic::do_not_recommend]
impl<E, N: NameOf<E>> CanBeNamed<N> for E {}

pub fn check_name<E: CanBeNamed<N>, N>(_: PhantomData<E>, _: N) {}

macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        impl<T: KnownNames> KnownNames for $pointer<T> {}

        impl<T: Name<HASH>, const HASH: u64> Name<HASH> for $pointer<T> {}
    )*};
}

pointers!(Box, Arc, Rc);

/// Stands for an error whose causes may have any name.
pub struct AnyName;

impl<const HASH: u64> Name<HASH> for AnyName {}

/// `subject` gives the type that must have a listed name.
macro_rules! subjects {
    ($($rung:ident ($($bounds:tt)*) => $subject:ty,)*) => {
        ladder!(fn names: $($rung),*);

        $(impl<E: $($bounds)*> $rung<E> {
            pub fn subject(&self) -> PhantomData<$subject> {
                PhantomData
            }
        })*
    };
}

subjects! {
    NamesOfDerived (KnownNames) => E,
    NamesOfFailure (Failure) => AnyName,
    NamesOfError (Error) => AnyName,
    NamesOfPointerToFailure (Deref<Target: Failure>) => AnyName,
    NamesOfPointerToError (Deref<Target: Error>) => AnyName,
    NamesOfOther () => E,
}
