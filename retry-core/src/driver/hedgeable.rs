//! What hedging needs of an operation.

use super::operation::Operation;
use crate::session::Attempt;

/// An operation whose attempts can have two copies at once, numbered 0 and 1.
pub trait Hedgeable: Operation {
    /// Starts copy 0.
    #[inline]
    fn start_first(&mut self, attempt: Attempt) -> Self::Started {
        self.start(attempt)
    }

    /// Whether the attempt that has just started may be sent twice.
    #[inline]
    fn can_copy(&self) -> bool {
        true
    }

    /// Starts copy 1, if that is still possible.
    fn start_copy(&mut self, attempt: Attempt) -> Option<Self::Started> {
        Some(self.start(attempt))
    }

    /// Takes from a copy the input that it shares with the other.
    fn cut_off(&self, _copy: usize) {}

    /// Whether a copy has lost that input, so that its failure says nothing of the server.
    fn is_cut_off(&self, _copy: usize) -> bool {
        false
    }
}
