//! How a call finds its function's part of the installed config.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicUsize};

/// A `static` of each annotated function. Calls only read it.
#[derive(Debug)]
pub struct ConfigLink {
    /// What a first success needs from the config, as the bits below.
    needs: AtomicU8,
    /// The function's place in the list of all functions.
    index: AtomicUsize,
}

impl ConfigLink {
    /// The config may change how the first attempt starts.
    pub(crate) const AT_START: u8 = 1;
    /// The config may change which budget hears of a success.
    pub(crate) const AT_SUCCESS: u8 = 2;

    /// A function that no config has reached.
    #[must_use]
    pub const fn unset() -> Self {
        Self { needs: AtomicU8::new(0), index: AtomicUsize::new(usize::MAX) }
    }

    #[inline]
    pub(crate) fn needs(&self) -> u8 {
        self.needs.load(Acquire)
    }

    pub(crate) fn set_needs(&self, needs: u8) {
        self.needs.store(needs, Release);
    }

    #[inline]
    pub(crate) fn index(&self) -> usize {
        self.index.load(Relaxed)
    }

    pub(crate) fn set_index(&self, index: usize) {
        self.index.store(index, Relaxed);
    }
}
