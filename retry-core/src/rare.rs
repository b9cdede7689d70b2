//! Heap memory that most calls never need.

use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

/// A value whose default owns no heap memory.
pub(crate) trait MayAllocate: Default {
    /// False if dropping the value would do nothing.
    fn has_allocated(&self) -> bool;
}

impl<P> MayAllocate for Option<P> {
    #[inline]
    fn has_allocated(&self) -> bool {
        self.is_some()
    }
}

/// Makes a value cheaper to drop while it has not allocated: one test in the caller, where a plain
/// drop is a function call. That saves a first success about 20 instructions.
///
/// `drop` puts the default in its place, so `ManuallyDrop` only removes the compiler's own drop call.
#[derive(Default)]
pub(crate) struct Rare<T: MayAllocate>(ManuallyDrop<T>);

impl<T: MayAllocate> From<T> for Rare<T> {
    fn from(value: T) -> Self {
        Self(ManuallyDrop::new(value))
    }
}

impl<T: MayAllocate> Deref for Rare<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: MayAllocate> DerefMut for Rare<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: MayAllocate> Drop for Rare<T> {
    #[inline]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn free<T: Default>(value: &mut T) {
            *value = T::default();
        }
        if self.has_allocated() {
            free::<T>(self);
        }
    }
}
