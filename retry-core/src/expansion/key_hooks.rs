//! Answers the session's questions from an attribute's keys.

use std::marker::PhantomData;
use std::time::Duration;

use super::keys::{Key, RetryWhile};
use super::lender::Lender;
use crate::error::Aborted;
use crate::failure::{Chain, FailureClass, Inspect, Inspector};
use crate::options::RetryEvent;
use crate::session::{AcceptsEveryValue, Check, Failed, Hooks, Progress};

/// A function's keys, with the lent arguments that they may read. `I` is the way to look into `E`,
/// and `W` is the key `retry_while`.
pub struct KeyHooks<E, I, K, W, L> {
    /// `RetryWhile`, or `()`. It and `keys` are dropped first, since they hold copies of arguments.
    pub(super) retry_while: W,
    pub(super) keys: K,
    pub(super) lender: L,
    pub(super) types: PhantomData<fn() -> (E, I)>,
}

impl<E, I, K, W, L> Hooks<E> for KeyHooks<E, I, K, W, L>
where
    I: Inspect<E>,
    K: Key<E, L::Lent>,
    L: Lender,
{
    fn inspector(&self) -> Inspector<E> {
        I::INSPECTOR
    }

    fn matches(&mut self, index: usize, error: &E, chain: &Chain<'_>) -> bool {
        self.keys.matches(self.lender.get(), index, error, chain).unwrap_or(false)
    }

    fn retry_if(&mut self, error: &E) -> bool {
        self.keys.retry_if(self.lender.get(), error).unwrap_or(true)
    }

    fn classify(&mut self, error: &E, attempt: u32, _: Option<Duration>) -> Option<FailureClass> {
        self.keys.classify(self.lender.get(), error, attempt)?
    }

    fn on_retry(&mut self, event: &RetryEvent<'_, E>) {
        self.keys.on_retry(self.lender.get(), event);
    }

    fn has_progressed(&self) -> bool {
        self.keys.progress().is_some_and(Progress::is_marked)
    }

    fn convert(&mut self, aborted: &Aborted) -> Option<E> {
        self.keys.map_aborted(self.lender.get(), aborted)
    }

    fn can_convert(&self) -> bool {
        K::CONVERTS
    }
}

impl<E, I, K, L> AcceptsEveryValue for KeyHooks<E, I, K, (), L> {}

impl<T, E, I, K, F, L> Check<T, E> for KeyHooks<E, I, K, RetryWhile<F>, L>
where
    F: Fn(&L::Lent, &T) -> bool,
    L: Lender,
{
    type Rejected = T;

    #[inline]
    fn check(&mut self, result: Result<T, E>) -> Result<T, Failed<T, E>> {
        Failed::check_ready(result, |value| (self.retry_while.0)(self.lender.get(), value))
    }

    fn give_back(value: T) -> T {
        value
    }
}
