//! The steps of a session that read the installed config.

use super::attempt::Attempt;
use super::caller::Caller;
use super::report;
use super::state::Session;
use crate::budget::RetryBudget;
use crate::policy::{Snapshot, Sources};

impl<T, E> Caller<'_, T, E> {
    /// This caller with the config among its sources, for one step.
    pub(super) fn configured<'a>(&'a mut self, config: Option<&'a Snapshot>) -> Caller<'a, T, E> {
        let sources = self.sources.configured(config, Some(report::clash));
        Caller { sources, hooks: self.hooks, is_detailed: self.is_detailed }
    }
}

impl<K: Default> Session<K> {
    /// The first attempt under a config that bears on it, if it can start without a merge.
    #[inline(never)]
    pub(super) fn start_configured(&mut self, own: Sources<'_>) -> Option<Attempt> {
        let config = Snapshot::take(own.annotation)?;
        let (sources, limits) = config.part()?.apply_at_once(own)?;
        let is_held = self.has_waited() || sources.budget().is_some_and(RetryBudget::is_shut);
        (!is_held).then(|| self.first_attempt(limits, sources.keys()))
    }

    #[inline(never)]
    pub(super) fn credit_configured(&self, own: Sources<'_>) {
        let config = Snapshot::take(own.annotation);
        self.credit_success(own.configured(config.as_ref(), Some(report::clash)));
    }
}
