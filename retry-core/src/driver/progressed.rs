//! Lets a driver itself say that an attempt made progress.

use std::time::Duration;

use crate::failure::{FailureClass, Inspector};
use crate::session::Hooks;

/// A closure's hooks, and whether the attempt that they are asked about made progress.
pub(super) struct Progressed<H> {
    pub(super) hooks: H,
    pub(super) has_progressed: bool,
}

impl<E, H: Hooks<E>> Hooks<E> for Progressed<H> {
    fn inspector(&self) -> Inspector<E> {
        self.hooks.inspector()
    }

    fn classify(
        &mut self,
        error: &E,
        attempt: u32,
        hint: Option<Duration>,
    ) -> Option<FailureClass> {
        self.hooks.classify(error, attempt, hint)
    }

    fn has_progressed(&self) -> bool {
        self.has_progressed
    }
}
