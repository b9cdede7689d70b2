//! The options that a built stub holds.

use std::sync::Arc;

use crate::options::{PolicyLayer, RetryOptions};

/// A stub's run-time options, by method.
#[derive(Clone, Debug, Default)]
pub struct StubOptions(pub(super) Arc<[Option<RetryOptions>]>);

impl StubOptions {
    /// The options of the method at `index`.
    #[inline]
    #[must_use]
    pub fn get(&self, index: usize) -> &Option<RetryOptions> {
        self.0.get(index).unwrap_or(&None)
    }

    /// The stub's options under those of the method's own `options = …`.
    #[must_use]
    pub fn under(&self, index: usize, above: Option<RetryOptions>) -> Option<RetryOptions> {
        match (self.get(index), above) {
            (Some(below), Some(above)) => {
                let parts = vec![(PolicyLayer::Stub, below.clone()), (PolicyLayer::Options, above)];
                Some(RetryOptions::stack(parts))
            }
            (below, above) => above.or_else(|| below.clone()),
        }
    }
}
