//! What a driver lends to its session.

use super::ending::Ending;
use super::failed::Failed;
use super::hooks::Hooks;
use super::step::Stop;
use crate::failure::Chain;
use crate::policy::Sources;

/// The parts of a call that its driver holds, and lends to the session for each step.
pub(crate) struct Caller<'a, E> {
    pub(crate) sources: Sources<'a>,
    pub(crate) hooks: &'a mut dyn Hooks<E>,
    /// The call returns a `RetryError`, which can hold an `Aborted` whatever `E` is.
    pub(crate) is_detailed: bool,
}

impl<E> Caller<'_, E> {
    /// Whether the call can end with no error from its body.
    pub(super) fn can_abort(&self) -> bool {
        self.is_detailed || self.hooks.can_convert()
    }

    /// Reports that the call gives up.
    pub(super) fn give_up<V>(&self, failed: Failed<V, E>, stop: Stop) -> Ending<V, E> {
        let inspector = self.hooks.inspector();
        let inspected = failed.inspect(inspector);
        inspected.report_giving_up(self.sources.annotation, stop, &Chain::new(inspected.view()));
        Ending { failed, stop, inspector }
    }
}
