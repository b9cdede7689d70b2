//! State that most calls never need.

use std::pin::Pin;

/// A pointer that is usually null. Its drop is one inlined test, where that of a plain
/// `Option<Box<T>>` is a call.
pub(super) struct Cold<T>(pub(super) Option<Pin<Box<T>>>);

impl<T> Drop for Cold<T> {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn free<T>(value: Option<Pin<Box<T>>>) {
            drop(value);
        }
        if self.0.is_some() {
            free(self.0.take());
        }
    }
}
