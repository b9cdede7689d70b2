//! The steps after a failure that do not depend on the call's types, so they are compiled once.

use std::time::{Duration, Instant};

use super::attempt::{Clock, after};
use super::{Answer, Attempt};
use crate::annotation::Entry;
use crate::budget::Token;
use crate::failure::View;
use crate::observe::{report_give_up, report_retry};
use crate::policy::Layers;
use crate::{Aborted, Decision, FailureClass, Jitter, RetryEvent, StopReason};

/// A call, as the steps here see it.
pub(super) struct Site<'a> {
    pub(super) layers: Layers<'a>,
    pub(super) function: &'static str,
    pub(super) can_repeat: bool,
}

/// A filter of the user's.
#[derive(Clone, Copy)]
pub(super) enum Filter {
    Pattern(usize),
    Last,
}

/// Classifies an error: its own flags first, then the lists, then the user's filter.
pub(super) fn classify(
    error: &View<'_>,
    layers: Layers<'_>,
    ask: &mut dyn FnMut(Filter) -> Answer,
) -> FailureClass {
    let class = error.class();
    if class.is_final() {
        return class;
    }
    if is_listed(error, layers, ask) {
        return FailureClass::NonRetryable;
    }
    match ask(Filter::Last) {
        None | Some(FailureClass::Retryable) => class,
        Some(class) => class,
    }
}

fn is_listed(error: &View<'_>, layers: Layers<'_>, ask: &mut dyn FnMut(Filter) -> Answer) -> bool {
    for layer in layers.downwards() {
        if layer.names.list.iter().any(|name| error.is_named(name)) {
            return true;
        }
        if layer.names.replaces {
            return false;
        }
    }
    let mut entries = layers.annotation.entries.iter().enumerate();
    entries.any(|(position, entry)| match entry {
        Entry::Name(name) => error.is_named(name),
        Entry::Variant(..) | Entry::Pattern(_) => ask(Filter::Pattern(position)).is_some(),
    })
}

/// How far a call has come. It exists only once an attempt has failed.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) failures: u32,
    token: Token,
    /// The text of the last error, kept only if a later attempt may be cut.
    last_error: Option<Box<str>>,
}

/// What follows a failure.
pub(super) enum Next<'a> {
    Retry {
        event: RetryEvent<'a>,
        /// The next attempt may be cut, and would then have no error of its own.
        keep_error: bool,
    },
    Stop(StopReason),
}

impl Progress {
    /// Takes the decision, charges the budget and reports the outcome.
    pub(super) fn decide<'a>(
        &mut self,
        site: &Site<'_>,
        elapsed: Duration,
        class: FailureClass,
        error: Option<&'a View<'a>>,
    ) -> Next<'a> {
        self.failures = self.failures.saturating_add(1);
        let (layers, attempt) = (site.layers, self.failures);
        let failure_type = failure_type(class, error);
        let fields = layers.fields();
        let draw = match fields.jitter() {
            Jitter::None => 1.0,
            _ => Jitter::draw(layers.downwards().find_map(|it| it.jitter_seed), attempt),
        };
        let decision = if site.can_repeat {
            self.charge(layers, class, fields.decide(attempt, elapsed, class, draw))
        } else {
            Decision::Stop(class.stop_reason(StopReason::NonRetryable))
        };
        let wait = match decision {
            Decision::Wait(wait) => wait,
            Decision::Stop(reason) => {
                report_give_up(site.function, attempt, failure_type, reason);
                return Next::Stop(reason);
            }
        };

        let event = RetryEvent {
            function: site.function,
            attempt,
            wait,
            failure_type,
            error: error.and_then(View::error),
        };
        report_retry(&event);
        if let Some(hook) = layers.downwards().find_map(|it| it.on_retry.as_ref()) {
            hook.call(&event);
        }
        let keep_error = fields.start().timeout.is_some();
        if keep_error && let Some(error) = event.error {
            self.last_error = Some(error.to_string().into());
        }
        Next::Retry { event, keep_error }
    }

    fn charge(&mut self, layers: Layers<'_>, class: FailureClass, decision: Decision) -> Decision {
        if let (Decision::Wait(_), Some(budget)) = (decision, layers.budget()) {
            match budget.reserve() {
                Some(token) => self.token = token,
                None => return Decision::Stop(class.stop_reason(StopReason::BudgetExhausted)),
            }
        }
        decision
    }

    /// Begins the retry that the last decision allowed.
    pub(super) fn next_attempt(
        &mut self,
        layers: Layers<'_>,
        started: Option<Instant>,
        clock: Clock,
    ) -> Attempt {
        self.token.spend();
        let number = self.failures.saturating_add(1);
        let deadline = started.and_then(|started| {
            let now = clock.now();
            let timeout = (layers.fields()).timeout(number, now.duration_since(started))?;
            Some(after(now, timeout))
        });
        Attempt::new(number, deadline, clock)
    }

    pub(super) fn timed_out(&mut self) -> Aborted {
        Aborted::timed_out(self.failures, self.last_error.take())
    }
}

fn failure_type<'a>(class: FailureClass, error: Option<&View<'a>>) -> &'a str {
    match error {
        Some(error) => error.failure().map_or("Error", |it| it.failure_type()),
        None if class == FailureClass::TimedOut => "TimedOut",
        None => "NotReady",
    }
}
