//! What passes between a driver and its session.

use std::time::Duration;

use super::attempt::Attempt;
use super::failed::{Ending, Failed};
use super::hooks::Hooks;
use super::report;
use crate::failure::Chain;
use crate::policy::{Snapshot, Sources, StopReason};

/// What a driver does next.
pub(crate) enum Step<T, E> {
    Attempt(Attempt),
    /// Wait, and then ask again.
    Wait(Duration),
    Stop(Ending<T, E>),
}

/// The parts of a call that its driver holds, and lends to the session for each step.
pub(crate) struct Caller<'a, T, E> {
    pub(crate) sources: Sources<'a>,
    pub(crate) hooks: &'a mut dyn Hooks<T, E>,
    /// The call returns a `RetryError`, which can hold an `Aborted` whatever `E` is.
    pub(crate) is_detailed: bool,
}

impl<T, E> Caller<'_, T, E> {
    /// This caller with the installed config among its sources, for one step.
    pub(super) fn under<'a>(&'a mut self, config: &'a Snapshot) -> Caller<'a, T, E> {
        let sources = config.apply(self.sources, Some(report::clash));
        Caller { sources, hooks: self.hooks, is_detailed: self.is_detailed }
    }

    /// Whether the call can end with no error from its body.
    pub(super) fn can_abort(&self) -> bool {
        self.is_detailed || self.hooks.can_convert()
    }

    /// Reports that the call gives up, and gives what it returns.
    pub(super) fn give_up(
        &self,
        failed: Failed<T, E>,
        reason: StopReason,
        attempts: u32,
    ) -> Ending<T, E> {
        let inspector = self.hooks.inspector();
        let failure_type = failed.name(&Chain::new(failed.view(inspector)));
        let (function, was_cut) =
            (self.sources.annotation.function(), matches!(failed, Failed::Aborted(..)));
        report::giving_up(function, attempts, failure_type, reason, was_cut);
        failed.into_ending(reason, attempts, inspector)
    }
}
