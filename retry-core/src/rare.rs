//! A pointer to state that most calls never need.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

/// An `Option` of a box or a `Vec`, which is cheaper to drop while it is `None`: one test in the
/// caller, where a plain one is a function call. That saves a first success about 20 instructions.
///
/// `drop` empties the option, so `ManuallyDrop` only removes the compiler's own drop call.
pub(crate) struct Rare<P>(ManuallyDrop<Option<P>>);

impl<P> Default for Rare<P> {
    #[inline]
    fn default() -> Self {
        Self(ManuallyDrop::new(None))
    }
}

impl<P> Deref for Rare<P> {
    type Target = Option<P>;

    #[inline]
    fn deref(&self) -> &Option<P> {
        &self.0
    }
}

impl<P> DerefMut for Rare<P> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Option<P> {
        &mut self.0
    }
}

impl<P> Drop for Rare<P> {
    #[inline]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn free<P>(pointer: &mut Option<P>) {
            *pointer = None;
        }
        if self.is_some() {
            free(self);
        }
    }
}
