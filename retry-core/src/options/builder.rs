//! The values of one run-time layer, and the methods that set them.

use std::time::Duration;

use super::annotation::{Entry, Keys};
use super::event::{Hook, RetryEvent};
use super::fields::{Fields, PolicyField};
use super::jitter::Jitter;
use super::names::Names;
use super::table::with_fields;
use crate::budget::RetryBudget;

/// Builds [`RetryOptions`](crate::RetryOptions). A field that is never mentioned stays unset.
///
/// ```
/// use std::time::Duration;
/// use method_retry::{Jitter, RetryOptions};
///
/// let options = RetryOptions::builder()
///     .initial_interval(Duration::from_millis(100))
///     .jitter(Jitter::Equal)
///     .no_expiration()
///     .also_do_not_retry(["NotFound"])
///     .build();
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[expect(clippy::option_option, reason = "unset, off or on, as the limits are")]
pub struct RetryOptionsBuilder {
    pub(crate) fields: Fields,
    pub(crate) do_not_retry: Names,
    pub(crate) retry_only: Option<Option<Names>>,
    pub(crate) jitter_seed: Option<u64>,
    pub(crate) budget: Option<Option<RetryBudget>>,
    pub(crate) on_retry: Option<Hook>,
}

impl Default for RetryOptionsBuilder {
    fn default() -> Self {
        Self::with_fields(Fields::UNSET)
    }
}

macro_rules! setters {
    ($(
        $(#[$doc:meta])*
        $name:ident, $variant:ident: $kind:ident($type:ty) $(= $default:expr)? $(, $off:ident($limit:ty))?;
    )*) => {$(
        setters!($(#[$doc])* $name: $type $(, $off($limit))?);
    )*};
    ($(#[$doc:meta])* $name:ident: $type:ty) => {
        $(#[$doc])*
        pub fn $name(mut self, value: $type) -> Self {
            self.fields.$name = Some(value);
            self
        }
    };
    ($(#[$doc:meta])* $name:ident: $type:ty, $off:ident($limit:ty)) => {
        $(#[$doc])*
        pub fn $name(mut self, limit: $limit) -> Self {
            self.fields.$name = limit.is_set().then_some(Some(limit));
            self
        }

        #[doc = concat!("Lifts a lower layer's `", stringify!($name), "`.")]
        pub fn $off(mut self) -> Self {
            self.fields.$name = Some(None);
            self
        }
    };
}

/// The argument of a method that sets a limit.
trait Limit {
    fn is_set(&self) -> bool;
}

/// Zero attempts mean "unset", as in Temporal.
impl Limit for u32 {
    fn is_set(&self) -> bool {
        *self > 0
    }
}

impl Limit for Duration {
    fn is_set(&self) -> bool {
        true
    }
}

impl RetryOptionsBuilder {
    with_fields!(setters);

    /// Makes jitter repeatable, for tests. Every call with this seed gets the same waits.
    pub fn jitter_seed(mut self, seed: u64) -> Self {
        self.jitter_seed = Some(seed);
        self
    }

    /// The failure types not to retry, in place of the lists below, patterns included.
    /// An empty list clears them.
    pub fn do_not_retry(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.do_not_retry = Names::only(names);
        self
    }

    /// [`do_not_retry`](Self::do_not_retry) with an empty list, whose type need not be spelt out.
    pub fn clear_do_not_retry(self) -> Self {
        self.do_not_retry([""; 0])
    }

    /// More failure types not to retry, on top of the lists below.
    pub fn also_do_not_retry(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.do_not_retry.add(names);
        self
    }

    /// The only failure types to retry, even against a protocol's default, in place of any list
    /// below. With an empty list, nothing is retried.
    pub fn retry_only(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.retry_only = Some(Some(Names::only(names)));
        self
    }

    /// Lifts a lower layer's `retry_only`.
    pub fn no_retry_only(mut self) -> Self {
        self.retry_only = Some(None);
        self
    }

    /// Charges each retry to `budget`.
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

    pub(crate) fn with_fields(fields: Fields) -> Self {
        Self {
            fields,
            do_not_retry: Names::default(),
            retry_only: None,
            jitter_seed: None,
            budget: None,
            on_retry: None,
        }
    }

    /// The part of an annotation that options can hold: its fields and its names.
    pub(crate) fn from_keys(keys: &Keys) -> Self {
        let names = |entries: &'static [Entry]| entries.iter().filter_map(Entry::name);
        let mut values = Self::with_fields(keys.fields).also_do_not_retry(names(keys.do_not_retry));
        // Without its patterns, this list would refuse what the annotation allows.
        let whole = keys.retry_only.filter(|list| names(list).count() == list.len());
        values.retry_only = whole.map(|list| Some(Names::only(names(list))));
        values
    }

    /// Takes each part that `above` sets.
    pub(crate) fn overlay(&mut self, above: &Self) {
        fn take<T: Clone>(below: &mut Option<T>, above: Option<&T>) {
            *below = above.cloned().or(below.take());
        }
        self.fields.overlay(&above.fields);
        self.do_not_retry.overlay(&above.do_not_retry);
        take(&mut self.retry_only, above.retry_only.as_ref());
        take(&mut self.jitter_seed, above.jitter_seed.as_ref());
        take(&mut self.budget, above.budget.as_ref());
        take(&mut self.on_retry, above.on_retry.as_ref());
    }

    pub(crate) fn is_set(&self, field: PolicyField) -> bool {
        match field {
            PolicyField::DoNotRetry => self.do_not_retry.is_set(),
            PolicyField::RetryOnly => self.retry_only.is_some(),
            PolicyField::OnRetry => self.on_retry.is_some(),
            PolicyField::Budget => self.budget.is_some(),
            PolicyField::JitterSeed => self.jitter_seed.is_some(),
            _ => self.fields.get(field).is_some(),
        }
    }
}
