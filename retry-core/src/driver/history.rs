//! What a call remembers once an attempt has failed, and the step from a failure to the next
//! attempt. Every driver takes that step here.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::Attempt;
use super::attempt::{Clock, after};
use super::course::Setback;
use super::filters::{classify, classify_response};
use super::operation::{Ask, Question};
use super::site::Site;
use crate::annotation::Annotation;
use crate::budget::Token;
use crate::failure::{ByFailure, Inspect, View};
use crate::observe::{report_give_up, report_retry};
use crate::options::Fields;
use crate::policy::Layers;
use crate::{Aborted, Decision, FailureClass, Jitter, RetryError, RetryEvent, StopReason};

/// A slot for the last error. `()` keeps nothing, so a non-`Send` error leaves the call `Send`.
pub trait Keep<E>: Default {
    /// Gives the error back if there is no room for it.
    fn put(&mut self, error: E) -> Result<(), E>;
    fn take(&mut self) -> Option<E>;
}

impl<E> Keep<E> for Option<E> {
    fn put(&mut self, error: E) -> Result<(), E> {
        *self = Some(error);
        Ok(())
    }

    fn take(&mut self) -> Option<E> {
        Option::take(self)
    }
}

impl<E> Keep<E> for () {
    fn put(&mut self, error: E) -> Result<(), E> {
        Err(error)
    }

    fn take(&mut self) -> Option<E> {
        None
    }
}

#[derive(Default)]
pub(super) struct History<K> {
    failures: u32,
    token: Token,
    /// The last error, or else its text, kept only if a later attempt may be cut and so have none.
    last_error: K,
    last_text: Option<Box<str>>,
}

impl<K> History<K> {
    /// Ends the call, or gives the wait before the next attempt.
    #[inline(always)]
    pub(super) fn recover<T, E, I: Inspect<E>>(
        &mut self,
        site: &Site<'_>,
        ask: Ask<'_, T, E>,
        elapsed: Duration,
        setback: Setback<T, E>,
    ) -> ControlFlow<Result<T, RetryError<E>>, Duration>
    where
        K: Keep<E>,
    {
        self.failures = self.failures.saturating_add(1);
        let (layers, attempt) = (site.layers, self.failures);
        let class = match &setback {
            Setback::Error(error) => classify::<T, E, I>(error, layers, ask),
            Setback::NotReady(_, Some(failure)) => classify_response(failure, layers),
            Setback::NotReady(_, None) => FailureClass::Retryable,
            Setback::Cut => FailureClass::TimedOut,
        };
        let mut merged = None;
        let fields = layers.fields(&mut merged);
        let wait = match self.decide(site, fields, elapsed, class) {
            Decision::Wait(wait) => wait,
            Decision::Stop(reason) => {
                return ControlFlow::Break(self.stop::<T, E, I>(site, reason, setback));
            }
        };

        report_retry(|| site.function(), attempt, wait, || setback.failure_type::<I>());
        if layers.annotation.has(Annotation::ON_RETRY)
            || layers.downwards().any(|it| it.on_retry.is_some())
        {
            call_hooks::<T, E, I>(site, ask, attempt, wait, &setback);
        }
        if fields.can_cut()
            && let Setback::Error(error) = setback
            && let Err(error) = self.last_error.put(error)
        {
            self.last_text = text::<E, I>(&error);
        }
        ControlFlow::Continue(wait)
    }

    /// Supplies what the pure decision leaves out: randomness, and the shared budget.
    #[inline(always)]
    fn decide(
        &mut self,
        site: &Site<'_>,
        fields: &Fields,
        elapsed: Duration,
        class: FailureClass,
    ) -> Decision {
        let (layers, attempt) = (site.layers, self.failures);
        if !site.can_repeat {
            return Decision::Stop(class.stop_reason(StopReason::NonRetryable));
        }
        let draw = || Jitter::draw(layers.downwards().find_map(|it| it.jitter_seed), attempt);
        let decision = fields.decide(attempt, elapsed, class, draw);
        if let (Decision::Wait(_), Some(budget)) = (decision, layers.budget()) {
            match budget.reserve() {
                Some(token) => self.token = token,
                None => return Decision::Stop(class.stop_reason(StopReason::BudgetExhausted)),
            }
        }
        decision
    }

    #[cold]
    fn stop<T, E, I: Inspect<E>>(
        &mut self,
        site: &Site<'_>,
        reason: StopReason,
        setback: Setback<T, E>,
    ) -> Result<T, RetryError<E>>
    where
        K: Keep<E>,
    {
        report_give_up(site.function(), self.failures, setback.failure_type::<I>(), reason);
        match setback {
            Setback::NotReady(value, _) => Ok(value),
            Setback::Error(error) => {
                Err(RetryError::failed(reason, self.failures, error, I::AS_ERROR))
            }
            Setback::Cut => {
                let earlier = self.last_error.take();
                let text = earlier.as_ref().map_or(self.last_text.take(), text::<E, I>);
                let aborted = Aborted::timed_out(self.failures, text);
                Err(RetryError::aborted(aborted, earlier, I::AS_ERROR))
            }
        }
    }

    /// Begins the retry that the last decision allowed.
    #[inline(always)]
    pub(super) fn next_attempt(
        &mut self,
        layers: Layers<'_>,
        started: Option<Instant>,
        clock: Clock,
    ) -> Attempt {
        self.token.spend();
        let number = self.failures.saturating_add(1);
        Attempt::new(number, started.and_then(|it| deadline(layers, number, it, clock)), clock)
    }
}

#[cold]
fn text<E, I: Inspect<E>>(error: &E) -> Option<Box<str>> {
    I::view(error).error().map(|it| it.to_string().into())
}

fn deadline(layers: Layers<'_>, attempt: u32, started: Instant, clock: Clock) -> Option<Instant> {
    let now = clock.now();
    let timeout = layers.fields(&mut None).timeout(attempt, now - started)?;
    Some(after(now, timeout))
}

#[cold]
fn call_hooks<T, E, I: Inspect<E>>(
    site: &Site<'_>,
    ask: Ask<'_, T, E>,
    attempt: u32,
    wait: Duration,
    setback: &Setback<T, E>,
) {
    let event = RetryEvent {
        function: site.function(),
        attempt,
        wait,
        failure_type: setback.failure_type::<I>(),
        error: setback.error(),
    };
    if let Some(hook) = site.layers.downwards().find_map(|it| it.on_retry.as_ref()) {
        let view = match setback {
            Setback::NotReady(_, Some(failure)) => Some(ByFailure::view(failure)),
            _ => setback.error().map(I::view),
        };
        hook.call(&event.with_error(view.as_ref().and_then(View::error)));
    }
    ask(Question::Retrying(&event));
}
