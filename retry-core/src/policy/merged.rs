//! The policy that a call runs on, and the one validation.

use std::sync::OnceLock;
use std::time::Duration;

use super::installed::Snapshot;
use super::invalid::{InvalidOptions, Setting};
use super::list::{List, ListedPattern, VariantName};
use super::merge::Sources;
use crate::budget::RetryBudget;
use crate::options::{
    Annotation, Fault, Fields, Jitter, Keys, Names, PolicyField, PolicyLayer, RetryOptions,
    RetryOptionsBuilder, with_fields,
};

/// A complete and valid policy: every layer merged, and the defaults filled in.
///
/// It displays as a table of its fields, each with the layer that set it.
///
/// ```
/// use method_retry::{PolicyLayer, method_retry};
///
/// #[method_retry(initial_interval_secs = 1, maximum_attempts = 4)]
/// async fn save() -> std::io::Result<()> {
///     Ok(())
/// }
///
/// let policy = save().policy()?;
/// assert_eq!(policy.schedule().map(|wait| wait.as_secs()).collect::<Vec<_>>(), [1, 2, 4]);
/// assert_eq!(policy.set_by("backoff_coefficient"), Some(PolicyLayer::Default));
/// # Ok::<(), method_retry::InvalidOptions>(())
/// ```
#[derive(Clone, Debug)]
pub struct RetryPolicy {
    pub(crate) fields: Fields,
    annotation: &'static Annotation,
    own_budget: Option<RetryBudget>,
    #[cfg(feature = "config")]
    config: Option<RetryOptions>,
    options: Option<RetryOptions>,
    overrides: Option<RetryOptions>,
    variant_name: VariantName,
    /// The lists in the form that the getters give. A running call never needs it.
    lists: OnceLock<Box<Lists>>,
}

#[derive(Clone, Debug, PartialEq)]
struct Lists {
    do_not_retry: Listed,
    retry_only: Option<Listed>,
}

#[derive(Clone, Debug, PartialEq)]
struct Listed {
    names: Names,
    patterns: Vec<ListedPattern>,
}

impl Sources<'_> {
    /// Merges the layers. The result is valid if [`validate`](Self::validate) has passed.
    #[inline]
    pub(crate) fn merge(self) -> RetryPolicy {
        RetryPolicy {
            fields: self.fields(),
            annotation: self.annotation,
            own_budget: self.own_budget.cloned(),
            #[cfg(feature = "config")]
            config: self.config.cloned(),
            options: self.options.cloned(),
            overrides: self.overrides.cloned(),
            variant_name: |_| None,
            lists: OnceLock::new(),
        }
    }

    /// Checks the merged `fields` against the rules, and against what the function can do.
    pub(crate) fn validate(self, fields: &Fields) -> Result<(), InvalidOptions> {
        if self.is_validated(false) || self.is_validated(true) {
            return Ok(());
        }
        if let Some(fault) = self.fault(fields) {
            return Err(self.merge().blame(fault));
        }
        self.mark_validated(fields.first_limits() == self.keys().fields.first_limits());
        Ok(())
    }

    #[inline]
    pub(super) fn fault(self, fields: &Fields) -> Option<Fault> {
        fields.fault().or(self.keys().unapplied_timeout(fields))
    }

    /// The policy that a call would run on now, for a user to read.
    pub(crate) fn policy(self, variant_name: VariantName) -> Result<RetryPolicy, InvalidOptions> {
        Snapshot::take(self.annotation).apply(self, None).validated(variant_name)
    }

    fn validated(self, variant_name: VariantName) -> Result<RetryPolicy, InvalidOptions> {
        let policy = RetryPolicy { variant_name, ..self.merge() };
        self.validate(&policy.fields).map(|()| policy)
    }
}

impl RetryOptionsBuilder {
    /// Fills the unset fields with their defaults and checks the result.
    ///
    /// # Errors
    ///
    /// Names the first field that breaks a rule.
    pub fn validate_build_with_defaults(self) -> Result<RetryPolicy, InvalidOptions> {
        let annotation = &const { Annotation::of_type::<Self>(&Keys::NONE) };
        Sources::with_options(annotation, &self.build()).policy(|_| None)
    }
}

macro_rules! getters {
    ($(
        $(#[$doc:meta])*
        $name:ident, $variant:ident: $kind:ident($type:ty) $(= $default:expr)? $(, $off:ident($limit:ty))?;
    )*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(&self) -> $type {
            self.fields.$name()
        }
    )*};
}

impl RetryPolicy {
    with_fields!(getters);

    /// The failure types that are not retried.
    #[must_use]
    pub fn do_not_retry(&self) -> &[String] {
        &self.lists().do_not_retry.names.list
    }

    /// The patterns in the annotation's `do_not_retry`, unless a run-time list replaced them.
    #[must_use]
    pub fn do_not_retry_patterns(&self) -> &[ListedPattern] {
        &self.lists().do_not_retry.patterns
    }

    /// The failure types in `retry_only`, if there is such a list.
    #[must_use]
    pub fn retry_only(&self) -> Option<&[String]> {
        Some(&self.lists().retry_only.as_ref()?.names.list)
    }

    /// The patterns in the annotation's `retry_only`, unless a run-time list replaced them.
    #[must_use]
    pub fn retry_only_patterns(&self) -> &[ListedPattern] {
        self.lists().retry_only.as_ref().map_or(&[], |list| &list.patterns)
    }

    /// The budget that retries are charged to.
    #[must_use]
    pub fn budget(&self) -> Option<&RetryBudget> {
        self.sources().budget()
    }

    /// Whether an `Ok` value may be retried.
    #[must_use]
    pub fn has_retry_while(&self) -> bool {
        self.annotation.keys.retry_while
    }

    /// Whether any layer has an `on_retry` hook.
    #[must_use]
    pub fn has_on_retry(&self) -> bool {
        self.layer_of(PolicyField::OnRetry) != PolicyLayer::Default
    }

    /// The highest layer that set `field`.
    #[must_use]
    pub fn layer_of(&self, field: PolicyField) -> PolicyLayer {
        self.sources().origin(field).layer
    }

    /// The selector that set `field`, if its layer is the [config](PolicyLayer::Config).
    #[must_use]
    pub fn selector_of(&self, field: PolicyField) -> Option<&str> {
        self.sources().origin(field).selector
    }

    /// This policy as it would be with no `RetryConfig` installed. It is for a workflow engine,
    /// whose workers must agree on a policy whatever each has installed.
    ///
    /// # Errors
    ///
    /// If it is valid only with the config.
    pub fn without_config(self) -> Result<Self, InvalidOptions> {
        #[cfg(feature = "config")]
        if self.config.is_some() {
            return Sources { config: None, ..self.sources() }.validated(self.variant_name);
        }
        Ok(self)
    }

    pub(crate) fn sources(&self) -> Sources<'_> {
        let (options, overrides) = (self.options.as_ref(), self.overrides.as_ref());
        Sources {
            annotation: self.annotation,
            own_budget: self.own_budget.as_ref(),
            #[cfg(feature = "config")]
            config: self.config.as_ref(),
            options,
            overrides,
        }
    }

    fn lists(&self) -> &Lists {
        let listed = |list: List<'_>| Listed {
            names: Names::only(list.names()),
            patterns: list.patterns(self.variant_name),
        };
        self.lists.get_or_init(|| {
            let do_not_retry = listed(self.sources().do_not_retry());
            Box::new(Lists { do_not_retry, retry_only: self.sources().retry_only().map(listed) })
        })
    }

    /// Names the layers that are at fault.
    pub(crate) fn blame(&self, fault: Fault) -> InvalidOptions {
        let setting = |field: PolicyField| Setting {
            field: field.name(),
            value: self.fields.describe(field),
            layer: self.layer_of(field),
            selector: self.selector_of(field).map(Box::from),
        };
        InvalidOptions::new(fault.rule, setting(fault.field), fault.other.map(setting))
    }
}

/// Options with every field set. Patterns cannot be carried over. So where `do_not_retry` has any,
/// its names add to the list below instead of replacing it, and a `retry_only` with any is left unset.
impl From<RetryPolicy> for RetryOptions {
    fn from(policy: RetryPolicy) -> Self {
        let (sources, Lists { do_not_retry, retry_only }) = (policy.sources(), policy.lists());
        let replaces = do_not_retry.patterns.is_empty();
        let values = RetryOptionsBuilder {
            fields: policy.fields.with_defaults(),
            do_not_retry: Names { replaces, ..do_not_retry.names.clone() },
            retry_only: match retry_only {
                Some(list) => list.patterns.is_empty().then(|| Some(list.names.clone())),
                None => sources.highest(|values| values.retry_only.clone()),
            },
            jitter_seed: sources.highest(|values| values.jitter_seed),
            budget: (policy.layer_of(PolicyField::Budget) != PolicyLayer::Default)
                .then(|| policy.budget().cloned()),
            on_retry: sources.highest(|values| values.on_retry.clone()),
        };
        values.build()
    }
}

/// Policies are equal when they behave alike, whichever layers set their fields.
impl PartialEq for RetryPolicy {
    fn eq(&self, other: &Self) -> bool {
        let behaviour = |it: &Self| (RetryOptions::from(it.clone()), it.has_retry_while());
        behaviour(self) == behaviour(other) && self.lists() == other.lists()
    }
}
