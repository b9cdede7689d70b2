//! The probes that ask whether a type meets one bound.

use std::any::Any;
use std::error::Error;
use std::marker::PhantomData;

use super::keys::FromAborted;
use super::probe::ladder;
use crate::error::Aborted;
use crate::failure::{Parked, park};

ladder!(fn if_send: IsSend, IsNotSend);

impl<T: Send> IsSend<T> {
    /// Where a call can keep such a value through a wait, and stay `Send`.
    #[inline]
    pub fn slot(&self) -> PhantomData<Option<T>> {
        PhantomData
    }
}

impl<T> IsNotSend<T> {
    #[inline]
    pub fn slot(&self) -> PhantomData<()> {
        PhantomData
    }
}

ladder!(fn if_shareable: IsShareable, IsNotShareable);

impl<T: Send + Sync + 'static> IsShareable<T> {
    pub fn park(&self, value: T) -> Option<Parked<T>> {
        Some(park(value))
    }
}

impl<T> IsNotShareable<T> {
    pub fn park(&self, _: T) -> Option<Parked<T>> {
        None
    }
}

ladder!(fn if_from_aborted: IsFromAborted, IsNotFromAborted);

impl<E: From<Aborted>> IsFromAborted<E> {
    pub fn holds(&self) -> bool {
        true
    }

    /// The key that converts an `Aborted`.
    #[inline]
    pub fn key(&self) -> FromAborted {
        FromAborted
    }

    /// See [`Registration::convert`](crate::failure::Registration::convert).
    pub fn convert(&self, aborted: &dyn Any, slot: &mut dyn Any)
    where
        E: 'static,
    {
        if let Some(aborted) = aborted.downcast_ref::<Aborted>() {
            aborted.fill::<E>(slot);
        }
    }
}

impl<E> IsNotFromAborted<E> {
    pub fn holds(&self) -> bool {
        false
    }

    #[inline]
    pub fn key(&self) {}

    pub fn convert(&self, _: &dyn Any, _: &mut dyn Any) {}
}

ladder!(fn if_clone: IsClone, IsNotClone);

impl<T: Clone> IsClone<T> {
    #[inline]
    pub fn cloner(&self) -> Option<impl Fn(&T) -> T + Copy + use<T>> {
        Some(T::clone)
    }
}

impl<T> IsNotClone<T> {
    #[inline]
    pub fn cloner(&self) -> Option<fn(&T) -> T> {
        None
    }
}

ladder!(fn if_error: IsError, IsNotError);

impl<E: Error + 'static> IsError<E> {
    pub fn as_error<'a>(&self, error: &'a E) -> Option<&'a (dyn Error + 'static)> {
        Some(error)
    }
}

impl<T> IsNotError<T> {
    pub fn as_error<'a>(&self, _: &'a T) -> Option<&'a (dyn Error + 'static)> {
        None
    }
}
