//! A merged, validated policy, and what it decides.

mod abilities;
mod decision;
mod explain;
mod growth;
mod layers;
mod resolve;
mod schedule;

use std::time::Duration;

pub use abilities::{Abilities, Timeouts};
pub use decision::Decision;
pub use explain::{ListedPattern, PolicyLayer};
pub use layers::Layers;
pub use schedule::ScheduledAttempt;

use crate::options::{Field, Fields};
use crate::{Jitter, RetryBudget, RetryOptions, RetryOptionsBuilder};

/// A complete and valid policy: every layer merged, and the defaults filled in.
///
/// It displays as a table of its fields, each with the layer that set it.
#[derive(Clone, Debug)]
pub struct RetryPolicy {
    values: RetryOptionsBuilder,
    patterns: Vec<ListedPattern>,
    set_by: [PolicyLayer; Field::ALL.len()],
    list_set_by: PolicyLayer,
    has_retry_while: bool,
    has_on_retry: bool,
}

impl RetryPolicy {
    fn fields(&self) -> &Fields {
        &self.values.fields
    }

    /// The wait before the first retry.
    #[must_use]
    pub fn initial_interval(&self) -> Duration {
        self.fields().initial_interval()
    }

    /// The factor by which each wait exceeds the one before.
    #[must_use]
    pub fn backoff_coefficient(&self) -> f64 {
        self.fields().backoff_coefficient()
    }

    /// The cap on the computed wait.
    #[must_use]
    pub fn maximum_interval(&self) -> Duration {
        self.fields().maximum_interval()
    }

    /// The most attempts to make, the first included. `None` is unlimited.
    #[must_use]
    pub fn maximum_attempts(&self) -> Option<u32> {
        self.fields().maximum_attempts.flatten()
    }

    /// The time after which no attempt starts.
    #[must_use]
    pub fn expiration(&self) -> Option<Duration> {
        self.fields().expiration.flatten()
    }

    /// The time after which no attempt starts and the running one is cut.
    #[must_use]
    pub fn total_timeout(&self) -> Option<Duration> {
        self.fields().total_timeout.flatten()
    }

    /// The timeout of the first attempt.
    #[must_use]
    pub fn attempt_timeout(&self) -> Option<Duration> {
        self.fields().attempt_timeout.flatten()
    }

    /// The factor by which the timeout grows per attempt.
    #[must_use]
    pub fn attempt_timeout_multiplier(&self) -> f64 {
        self.fields().attempt_timeout_multiplier()
    }

    /// The cap on that growth.
    #[must_use]
    pub fn maximum_attempt_timeout(&self) -> Option<Duration> {
        self.fields().maximum_attempt_timeout.flatten()
    }

    /// How waits are randomised.
    #[must_use]
    pub fn jitter(&self) -> Jitter {
        self.fields().jitter()
    }

    /// The longest server hint that is waited for.
    #[must_use]
    pub fn maximum_retry_after(&self) -> Duration {
        self.fields().maximum_retry_after()
    }

    /// The failure types that are not retried.
    #[must_use]
    pub fn do_not_retry(&self) -> &[String] {
        &self.values.names.list
    }

    /// The patterns in the annotation's `do_not_retry`, unless a run-time list replaced them.
    #[must_use]
    pub fn do_not_retry_patterns(&self) -> &[ListedPattern] {
        &self.patterns
    }

    /// The budget that retries are charged to.
    #[must_use]
    pub fn budget(&self) -> Option<&RetryBudget> {
        self.values.budget.as_ref()?.as_ref()
    }

    /// Whether an `Ok` value may be retried.
    #[must_use]
    pub fn has_retry_while(&self) -> bool {
        self.has_retry_while
    }

    /// Whether any layer has an `on_retry` hook.
    #[must_use]
    pub fn has_on_retry(&self) -> bool {
        self.has_on_retry
    }
}

/// Options with every field set. Patterns cannot be carried over, so where the policy has any,
/// its names add to the list below instead of replacing it.
impl From<RetryPolicy> for RetryOptions {
    fn from(policy: RetryPolicy) -> Self {
        let mut values = policy.values;
        values.fields = values.fields.with_defaults();
        values.names.replaces = policy.patterns.is_empty();
        values.build()
    }
}

/// Policies are equal when they behave alike, whichever layers set their fields.
impl PartialEq for RetryPolicy {
    fn eq(&self, other: &Self) -> bool {
        let behaviour =
            |policy: &Self| (RetryOptions::from(policy.clone()), policy.has_retry_while);
        behaviour(self) == behaviour(other) && self.patterns == other.patterns
    }
}
