//! Holds an attempt's result through a wait in which the call may end.
//!
//! Holding a value that is not `Send` would make the whole call not `Send`, so each kind of call
//! chooses slots to suit its types.

use crate::failure::{Failure, Parked};

/// Room for one value, or none.
pub trait Slot<V>: Default {
    /// False if it never keeps an error.
    const HAS_ROOM: bool = true;

    /// Keeps the value if it can, and otherwise drops it.
    fn put(&mut self, value: V);

    /// Empties the slot.
    fn take(&mut self) -> Option<V>;

    /// Whether `take` would give a value.
    fn is_filled(&self) -> bool;
}

impl<V> Slot<V> for Option<V> {
    fn put(&mut self, value: V) {
        *self = Some(value);
    }

    fn take(&mut self) -> Option<V> {
        Option::take(self)
    }

    fn is_filled(&self) -> bool {
        self.is_some()
    }
}

impl<V> Slot<V> for () {
    const HAS_ROOM: bool = false;

    fn put(&mut self, _: V) {}

    fn take(&mut self) -> Option<V> {
        None
    }

    fn is_filled(&self) -> bool {
        false
    }
}

/// For generic code: it is always `Send`, and keeps the failures whose type says that they are too.
pub struct ParkedSlot<E>(Option<Parked<E>>);

impl<E> Default for ParkedSlot<E> {
    fn default() -> Self {
        Self(None)
    }
}

impl<E: Failure> Slot<E> for ParkedSlot<E> {
    fn put(&mut self, error: E) {
        self.0 = error.__park();
    }

    fn take(&mut self) -> Option<E> {
        self.0.take().map(|unpark| unpark())
    }

    fn is_filled(&self) -> bool {
        self.0.is_some()
    }
}

/// A slot for an `Ok` value that is retried, and one for an error.
#[derive(Default)]
pub struct Kept<ValueSlot, ErrorSlot>(ValueSlot, ErrorSlot);

impl<T, E, A: Slot<T>, B: Slot<E>> Slot<Result<T, E>> for Kept<A, B> {
    const HAS_ROOM: bool = B::HAS_ROOM;

    fn put(&mut self, result: Result<T, E>) {
        match result {
            Ok(value) => self.0.put(value),
            Err(error) => self.1.put(error),
        }
    }

    fn take(&mut self) -> Option<Result<T, E>> {
        self.0.take().map(Ok).or_else(|| self.1.take().map(Err))
    }

    fn is_filled(&self) -> bool {
        self.0.is_filled() || self.1.is_filled()
    }
}
