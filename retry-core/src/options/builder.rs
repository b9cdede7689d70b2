//! The builder of [`RetryOptions`].

use std::time::Duration;

use super::{Fields, Jitter, Names, RetryOptions};
use crate::annotation::Annotation;
use crate::observe::Hook;
use crate::policy::Abilities;
use crate::{InvalidOptions, PolicyLayer, RetryBudget, RetryEvent, RetryPolicy};

/// Builds [`RetryOptions`]. A field that is never mentioned stays unset.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct RetryOptionsBuilder {
    pub(crate) fields: Fields,
    pub(crate) names: Names,
    pub(crate) jitter_seed: Option<u64>,
    #[expect(clippy::option_option, reason = "unset, off or on, as the limits are")]
    pub(crate) budget: Option<Option<RetryBudget>>,
    pub(crate) on_retry: Option<Hook>,
}

impl Default for RetryOptionsBuilder {
    fn default() -> Self {
        Fields::UNSET.into()
    }
}

impl From<Fields> for RetryOptionsBuilder {
    fn from(fields: Fields) -> Self {
        Self { fields, names: Names::default(), jitter_seed: None, budget: None, on_retry: None }
    }
}

/// Writes the methods that set one of the [`Fields`].
macro_rules! setters {
    ($($(#[$doc:meta])* $method:ident($($argument:ident: $type:ty)?) $field:ident = $value:expr;)*) => {$(
        $(#[$doc])*
        pub fn $method(mut self $(, $argument: $type)?) -> Self {
            self.fields.$field = $value;
            self
        }
    )*};
}

impl RetryOptionsBuilder {
    setters! {
        /// The wait before the first retry. Some layer must set it.
        /// Zero retries at once, and needs an attempt or time limit.
        initial_interval(wait: Duration) initial_interval = Some(wait);
        /// The factor by which each wait exceeds the one before: finite and at least 1. Default 2.
        backoff_coefficient(factor: f64) backoff_coefficient = Some(factor);
        /// The cap on the computed wait. Default 100 times the merged `initial_interval`.
        maximum_interval(cap: Duration) maximum_interval = Some(cap);
        /// The most attempts to make, the first included. Zero means unset. Default unlimited.
        maximum_attempts(attempts: u32) maximum_attempts = (attempts > 0).then_some(Some(attempts));
        /// Lifts a lower layer's `maximum_attempts`.
        unlimited_attempts() maximum_attempts = Some(None);
        /// Stops when the elapsed time plus the next wait reaches this. It never cuts an attempt.
        expiration(limit: Duration) expiration = Some(Some(limit));
        /// Lifts a lower layer's `expiration`.
        no_expiration() expiration = Some(None);
        /// As [`expiration`](Self::expiration), and also cuts the running attempt.
        total_timeout(limit: Duration) total_timeout = Some(Some(limit));
        /// Lifts a lower layer's `total_timeout`.
        no_total_timeout() total_timeout = Some(None);
        /// Cuts an attempt after this long. A cut attempt is a retryable failure.
        attempt_timeout(limit: Duration) attempt_timeout = Some(Some(limit));
        /// Lifts a lower layer's `attempt_timeout`.
        no_attempt_timeout() attempt_timeout = Some(None);
        /// The factor by which `attempt_timeout` grows per attempt: finite and at least 1. Default 1.
        attempt_timeout_multiplier(factor: f64) attempt_timeout_multiplier = Some(factor);
        /// The cap on the growth of `attempt_timeout`.
        maximum_attempt_timeout(cap: Duration) maximum_attempt_timeout = Some(Some(cap));
        /// Lifts a lower layer's `maximum_attempt_timeout`.
        no_maximum_attempt_timeout() maximum_attempt_timeout = Some(None);
        /// How waits are randomised. Default [`Jitter::None`].
        jitter(jitter: Jitter) jitter = Some(jitter);
        /// The longest server hint to wait for; a longer one stops the call. Default one hour.
        maximum_retry_after(limit: Duration) maximum_retry_after = Some(limit);
    }

    /// Makes jitter repeatable, for tests. Every call with this seed gets the same waits.
    pub fn jitter_seed(mut self, seed: u64) -> Self {
        self.jitter_seed = Some(seed);
        self
    }

    /// The failure types not to retry, in place of the lists below, patterns included.
    /// An empty list clears them.
    pub fn do_not_retry(self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.clear_do_not_retry().also_do_not_retry(names)
    }

    /// [`do_not_retry`](Self::do_not_retry) with an empty list, whose type need not be spelt out.
    pub fn clear_do_not_retry(mut self) -> Self {
        self.names = Names { replaces: true, list: Vec::new() };
        self
    }

    /// More failure types not to retry, on top of the lists below.
    pub fn also_do_not_retry(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.names.add(names);
        self
    }

    /// Charges each retry to `budget`, and stops when it is empty.
    pub fn budget(mut self, budget: RetryBudget) -> Self {
        self.budget = Some(Some(budget));
        self
    }

    /// Lifts a lower layer's `budget`.
    pub fn no_budget(mut self) -> Self {
        self.budget = Some(None);
        self
    }

    /// Calls `hook` before each wait. It replaces the hook of lower options, and runs beside the
    /// attribute's `on_retry`.
    pub fn on_retry(mut self, hook: impl Fn(&RetryEvent<'_>) + Send + Sync + 'static) -> Self {
        self.on_retry = Some(Hook::new(hook));
        self
    }

    /// Finishes without validating, because validity is known only after merging.
    #[must_use]
    pub fn build(self) -> RetryOptions {
        self.into()
    }

    /// Fills the unset fields with their defaults and checks the result.
    ///
    /// # Errors
    ///
    /// Names the first field that breaks a rule.
    pub fn validate_build_with_defaults(self) -> Result<RetryPolicy, InvalidOptions> {
        let layers = [(PolicyLayer::Options, Some(&self.build()))];
        RetryPolicy::resolve(&Annotation::NONE, &layers, Abilities::ALL)
    }

    pub(crate) fn merge(&self, above: &Self) -> Self {
        Self {
            fields: self.fields.merge(&above.fields),
            names: self.names.merge(&above.names),
            jitter_seed: above.jitter_seed.or(self.jitter_seed),
            budget: above.budget.as_ref().or(self.budget.as_ref()).cloned(),
            on_retry: above.on_retry.as_ref().or(self.on_retry.as_ref()).cloned(),
        }
    }
}
