//! Picks behaviour by the traits that a type is known to have.
//!
//! A probe dereferences down a ladder of rungs. Method lookup takes the first rung whose bounds
//! hold, so the highest rung with a method is the most specific. The methods are inherent, which
//! leaves no trait to import into the user's scope.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::marker::PhantomData;
use std::ops::Deref;

use crate::failure::{
    ByDebug, ByDeref, ByDisplay, ByError, ByFailure, ByFailureAndError, ErasedError, Holder,
    Inspect, Opaque, downcast,
};
use crate::policy::{Abilities, Timeouts};
use crate::{Aborted, Failure};

pub struct Probe<T, const RUNG: u8 = 6>(PhantomData<fn() -> T>);

impl<T, const RUNG: u8> Probe<T, RUNG> {
    pub const NEW: Self = Self(PhantomData);
}

impl<T> Probe<T> {
    /// Skips the rungs that need a `dyn Error` to be `'static`.
    pub fn borrowed(self) -> Probe<T, 3> {
        Probe::NEW
    }
}

#[inline]
pub fn probe_value<T>(_: &T) -> Probe<T> {
    Probe::NEW
}

macro_rules! ladder {
    ($($rung:literal)*) => {$(
        impl<T> Deref for Probe<T, $rung> {
            type Target = Probe<T, { $rung - 1 }>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &Probe(PhantomData)
            }
        }
    )*};
}

ladder!(6 5 4 3 2 1);

macro_rules! inspect {
    ($($rung:literal $way:ident ($($bounds:tt)*))*) => {$(
        impl<E: $($bounds)*> Probe<E, $rung> {
            #[inline]
            pub fn __inspect(&self) -> $way {
                $way
            }

            pub fn __abilities(&self, timeouts: Timeouts) -> Abilities {
                <$way as Inspect<E>>::abilities(timeouts)
            }
        }
    )*};
}

inspect! {
    6 ByFailureAndError (Failure + Error)
    5 ByFailure (Failure)
    4 ByDeref (Deref<Target: ErasedError>)
    3 ByError (Error)
    2 ByDisplay (Display)
    1 ByDebug (Debug)
    0 Opaque ()
}

impl<E: Send> Probe<E, 6> {
    #[inline]
    pub fn __kept(&self) -> PhantomData<Option<E>> {
        PhantomData
    }
}

impl<E: From<Aborted>> Probe<E, 6> {
    pub fn __from_aborted(&self) -> Option<fn(Aborted) -> E> {
        Some(E::from)
    }
}

impl<T: Clone> Probe<T, 6> {
    #[inline]
    pub fn __clone(&self) -> Option<impl Fn(&T) -> T + Copy + use<T>> {
        Some(T::clone)
    }
}

impl<E: Error + 'static> Probe<E, 6> {
    pub fn __as_error<'a>(&self, error: &'a E) -> Option<&'a (dyn Error + 'static)> {
        Some(error)
    }
}

impl<T> Probe<T, 5> {
    #[inline]
    pub fn __kept(&self) -> PhantomData<()> {
        PhantomData
    }

    pub fn __from_aborted(&self) -> Option<fn(Aborted) -> T> {
        None
    }

    #[inline]
    pub fn __clone(&self) -> Option<fn(&T) -> T> {
        None
    }

    pub fn __as_error<'a>(&self, _: &'a T) -> Option<&'a (dyn Error + 'static)> {
        None
    }
}

impl<E: Error + Send + Sync + 'static> Probe<E, 6> {
    pub fn __downcast<'a>(&self, holder: Holder<'a>) -> Option<&'a E> {
        match holder {
            Holder::Error(error) => downcast(error),
            Holder::Anyhow(error) => error.downcast_ref(),
        }
    }
}

impl<E: Error + 'static> Probe<E, 5> {
    pub fn __downcast<'a>(&self, holder: Holder<'a>) -> Option<&'a E> {
        match holder {
            Holder::Error(error) => downcast(error),
            Holder::Anyhow(_) => None,
        }
    }
}

impl<T> Probe<T, 4> {
    pub fn __downcast<'a>(&self, _: Holder<'a>) -> Option<&'a T> {
        None
    }
}
