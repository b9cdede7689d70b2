//! Boxes for timers, kept for the thread's next call.
//!
//! Options or a config can give any function a timeout. Room for a timer in every future would make
//! them all bigger, and a new box for each call would make a first success allocate.

use std::cell::RefCell;
use std::pin::Pin;

const MOST_SPARES: usize = 256;

/// The boxes that one thread has to spare.
pub(super) struct Spares<T>(RefCell<Vec<Pin<Box<T>>>>);

impl<T: Default> Spares<T> {
    pub(super) const fn new() -> Self {
        Self(RefCell::new(Vec::new()))
    }

    pub(super) fn take(&self) -> Option<Pin<Box<T>>> {
        self.0.borrow_mut().pop()
    }

    pub(super) fn put(&self, mut spare: Pin<Box<T>>) {
        spare.set(T::default());
        let mut spares = self.0.borrow_mut();
        if spares.len() < MOST_SPARES {
            spares.push(spare);
        }
    }
}
