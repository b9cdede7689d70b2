//! A pointer to state that most calls never need.

/// An `Option` of a box, which is cheaper to drop while it is `None`: one test in the caller, where
/// a plain one is a function call. That saves a first success about 20 instructions.
pub(crate) struct Rare<P>(pub(crate) Option<P>);

impl<P> Default for Rare<P> {
    #[inline]
    fn default() -> Self {
        Self(None)
    }
}

impl<P> Drop for Rare<P> {
    #[inline]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn free<P>(pointer: P) {
            drop(pointer);
        }
        if self.0.is_some() {
            free(self.0.take());
        }
    }
}
