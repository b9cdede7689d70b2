//! Checks the names in a list against the error type, at compile time.

use std::error::Error;
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use super::probe::ladder;
#[cfg(feature = "config")]
use crate::config::FailureNames;
use crate::failure::Failure;

/// A derived `Failure` with no causes, so that all its names are known.
pub trait KnownNames {
    /// The failure type of each case, with its variant if it is one.
    const CASES: &'static [(&'static str, Option<&'static str>)];

    fn type_name() -> &'static str {
        std::any::type_name::<Self>()
    }
}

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
        impl<T: KnownNames> KnownNames for $pointer<T> {
            const CASES: &'static [(&'static str, Option<&'static str>)] = T::CASES;

            fn type_name() -> &'static str {
                T::type_name()
            }
        }

        impl<T: Name<HASH>, const HASH: u64> Name<HASH> for $pointer<T> {}
    )*};
}

pointers!(Box, Arc, Rc);

/// Stands for an error whose causes may have any name.
pub struct AnyName;

impl<const HASH: u64> Name<HASH> for AnyName {}

/// `subject` gives the type that must have a name in the attribute, and `list` the names that a
/// config may use.
macro_rules! subjects {
    ($($rung:ident ($($bounds:tt)*) => $subject:ty, $list:expr;)*) => {
        ladder!(fn names: $($rung),*);

        $(impl<E: $($bounds)*> $rung<E> {
            pub fn subject(&self) -> PhantomData<$subject> {
                PhantomData
            }

            #[cfg(feature = "config")]
            pub fn list(&self) -> Option<FailureNames> {
                $list
            }
        })*
    };
}

subjects! {
    NamesOfDerived (KnownNames) => E, Some(FailureNames { of_type: E::type_name(), cases: E::CASES });
    NamesOfFailure (Failure) => AnyName, None;
    NamesOfError (Error) => AnyName, None;
    NamesOfPointerToFailure (Deref<Target: Failure>) => AnyName, None;
    NamesOfPointerToError (Deref<Target: Error>) => AnyName, None;
    NamesOfOther () => E, Some(FailureNames { of_type: std::any::type_name::<E>(), cases: &[] });
}
