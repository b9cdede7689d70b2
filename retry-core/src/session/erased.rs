//! A call's hooks, for code that does not know its error type.

use std::time::Duration;

use super::hooks::{Hooks, Pace};
use crate::failure::{Chain, FailureClass};
use crate::options::RetryEvent;
use crate::policy::RetryPolicy;

/// The [`Hooks`] methods that `Retries` calls, with any error argument already supplied.
pub(crate) trait ErasedHooks {
    fn matches(&mut self, index: usize, chain: &Chain<'_>) -> bool;
    fn retry_if(&mut self) -> bool;
    fn classify(&mut self, attempt: u32, hint: Option<Duration>) -> Option<FailureClass>;
    /// The hook sees the error if `event` has a `()` in its place.
    fn on_retry(&mut self, event: &RetryEvent<'_, ()>);
    fn has_progressed(&self) -> bool;
    fn pace(&mut self, policy: &RetryPolicy, turn: u32, class: FailureClass) -> Pace;
    fn can_repeat(&self) -> bool;
}

/// Hooks, and the error that they are asked about. A failure such as a cut may have none.
pub(crate) struct WithError<'a, E> {
    pub(crate) hooks: &'a mut dyn Hooks<E>,
    pub(crate) error: Option<&'a E>,
}

impl<E> ErasedHooks for WithError<'_, E> {
    fn matches(&mut self, index: usize, chain: &Chain<'_>) -> bool {
        let Some(error) = self.error else { return false };
        self.hooks.matches(index, error, chain)
    }

    fn retry_if(&mut self) -> bool {
        let Some(error) = self.error else { return false };
        self.hooks.retry_if(error)
    }

    fn classify(&mut self, attempt: u32, hint: Option<Duration>) -> Option<FailureClass> {
        self.hooks.classify(self.error?, attempt, hint)
    }

    fn on_retry(&mut self, event: &RetryEvent<'_, ()>) {
        self.hooks.on_retry(&event.with_error(event.error.and(self.error)));
    }

    fn has_progressed(&self) -> bool {
        self.hooks.has_progressed()
    }

    fn pace(&mut self, policy: &RetryPolicy, turn: u32, class: FailureClass) -> Pace {
        self.hooks.pace(policy, turn, class)
    }

    fn can_repeat(&self) -> bool {
        self.hooks.can_repeat()
    }
}
