//! What a session asks of the user's own code.

use std::convert::Infallible;
use std::time::Duration;

use super::failed::Failed;
use crate::error::Aborted;
use crate::failure::{Chain, FailureClass, Inspector};
use crate::options::RetryEvent;
use crate::policy::RetryPolicy;

/// What a protocol says of the next retry. The policy's limits and the failure's hint still apply.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "grpc"), allow(dead_code, reason = "only gRPC sets a pace"))]
pub enum Pace {
    /// Nothing.
    Policy,
    /// This takes the place of the policy's backoff.
    Backoff(Duration),
    /// The protocol's own budget allows no retry.
    Throttled,
}

/// The code around an operation that fails with `E`: an attribute's keys, a closure's
/// classifier, or the layer's knowledge of a request. Each default has no opinion.
pub trait Hooks<E> {
    /// How to look into an error.
    fn inspector(&self) -> Inspector<E>;

    /// Whether the annotation's pattern number `index` matches the error or one of its causes.
    fn matches(&mut self, _index: usize, _error: &E, _chain: &Chain<'_>) -> bool {
        false
    }

    /// False vetoes a retry.
    fn retry_if(&mut self, _error: &E) -> bool {
        true
    }

    /// A class to use in place of the protocol's default and the error's `hint`.
    fn classify(
        &mut self,
        _error: &E,
        _attempt: u32,
        _hint: Option<Duration>,
    ) -> Option<FailureClass> {
        None
    }

    /// Called before each wait.
    fn on_retry(&mut self, _event: &RetryEvent<'_, E>) {}

    /// The error that stands for `aborted`, if `E` has one.
    fn convert(&mut self, _aborted: &Aborted) -> Option<E> {
        None
    }

    /// Whether `convert` is sure to give one. Only a call that returns a plain `E` is asked.
    fn can_convert(&self) -> bool {
        false
    }

    /// Whether the attempt that has just ended made progress.
    fn has_progressed(&self) -> bool {
        false
    }

    /// Lets a protocol with rules of its own pace the retry. It is told of each failure that is not
    /// an answer, the last included.
    fn pace(&mut self, _policy: &RetryPolicy, _turn: u32, _class: FailureClass) -> Pace {
        Pace::Policy
    }

    /// Whether another attempt can be started. A yes may hold on to what it needs, such as a body.
    fn can_repeat(&self) -> bool {
        true
    }
}

/// Tells a success from a failure, which an `Ok` value may be too.
pub trait Check<T, E> {
    /// `T`, or `Infallible` where every `Ok` is a success. The session knows only this type, so
    /// functions that differ only in what they return share its code.
    type Rejected;

    /// Gives the value of a success.
    fn check(&mut self, result: Result<T, E>) -> Result<T, Failed<Self::Rejected, E>>;

    /// The value that a call returns if it gives up on `rejected`.
    fn give_back(rejected: Self::Rejected) -> T;
}

/// Marks the hooks for which every `Ok` is a success.
pub trait AcceptsEveryValue {}

impl<T, E, H: AcceptsEveryValue> Check<T, E> for H {
    type Rejected = Infallible;

    #[inline]
    fn check(&mut self, result: Result<T, E>) -> Result<T, Failed<Infallible, E>> {
        result.map_err(Failed::Error)
    }

    #[inline]
    fn give_back(rejected: Infallible) -> T {
        match rejected {}
    }
}
