//! Finished options, which calls share.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::annotation::Keys;
use super::builder::RetryOptionsBuilder;
use super::fields::PolicyField;
use super::layer::{Origin, PolicyLayer};

/// Run-time retry settings. Each field that is set wins over the annotation; the rest fall through.
///
/// Clones share their storage.
///
/// ```
/// use method_retry::{RetryOptions, method_retry};
///
/// #[method_retry(initial_interval_secs = 1, maximum_attempts = 9)]
/// async fn save() -> std::io::Result<()> {
///     Ok(())
/// }
///
/// let twice = RetryOptions::builder().maximum_attempts(2).build();
/// assert_eq!(save().with_options(&twice).policy()?.maximum_attempts(), Some(2));
/// # Ok::<(), method_retry::InvalidOptions>(())
/// ```
#[derive(Clone)]
pub struct RetryOptions(Arc<Shared>);

struct Shared {
    values: RetryOptionsBuilder,
    /// The layers that these options were stacked from, lowest first, if there were several.
    parts: Vec<(PolicyLayer, RetryOptions)>,
    /// The selector of a config that these options stand under.
    selector: Option<Box<str>>,
    validated: Validated,
}

impl Shared {
    fn new(values: RetryOptionsBuilder) -> Self {
        Self { values, parts: Vec::new(), selector: None, validated: Validated::default() }
    }
}

impl RetryOptions {
    /// Starts with every field unset.
    pub fn builder() -> RetryOptionsBuilder {
        RetryOptionsBuilder::default()
    }

    /// Starts with the fields of these options.
    pub fn to_builder(&self) -> RetryOptionsBuilder {
        self.values().clone()
    }

    /// Combines two layers. Field by field, `above` wins where it is set.
    #[must_use]
    pub fn merge(&self, above: &Self) -> Self {
        let mut values = self.to_builder();
        values.overlay(above.values());
        values.build()
    }

    /// Merges layers, lowest first, into options that remember which of them set each field.
    pub(crate) fn stack(parts: Vec<(PolicyLayer, Self)>) -> Self {
        let mut values = Self::builder();
        for (_, part) in &parts {
            values.overlay(part.values());
        }
        Self(Arc::new(Shared { parts, ..Shared::new(values) }))
    }

    /// Options that remember their selector.
    #[cfg(feature = "config")]
    pub(crate) fn selected(selector: &str, values: RetryOptionsBuilder) -> Self {
        Self(Arc::new(Shared { selector: Some(selector.into()), ..Shared::new(values) }))
    }

    #[inline]
    pub(crate) fn values(&self) -> &RetryOptionsBuilder {
        &self.0.values
    }

    #[inline]
    pub(crate) fn validated(&self) -> &Validated {
        &self.0.validated
    }

    /// The layer and the selector that set `field`, if any did, where these options stand as `layer`.
    pub(crate) fn origin(&self, field: PolicyField, layer: PolicyLayer) -> Option<Origin<'_>> {
        let mut parts = self.0.parts.iter().rev();
        let own = Origin { layer, selector: self.0.selector.as_deref() };
        (parts.find_map(|(layer, part)| part.origin(field, *layer)))
            .or_else(|| self.values().is_set(field).then_some(own))
    }
}

/// Remembers the annotations with which these options made a valid policy, so that a call need not
/// merge and validate again before its first attempt.
///
/// A slot holds the address of an annotation's keys, plus one if the options leave its time limits
/// as they are. Where two annotations share a slot, the later replaces the earlier.
#[derive(Default)]
pub(crate) struct Validated([AtomicUsize; 32]);

impl Validated {
    #[inline]
    fn slot(&self, keys: &'static Keys) -> (&AtomicUsize, usize) {
        let address = std::ptr::from_ref(keys).addr();
        (&self.0[address / 64 % self.0.len()], address)
    }

    /// Whether the policy is known to be valid, with the annotation's own time limits or with others.
    #[inline]
    pub(crate) fn contains(&self, keys: &'static Keys, same_limits: bool) -> bool {
        let (slot, address) = self.slot(keys);
        slot.load(Relaxed) == address + usize::from(same_limits)
    }

    pub(crate) fn insert(&self, keys: &'static Keys, same_limits: bool) {
        let (slot, address) = self.slot(keys);
        slot.store(address + usize::from(same_limits), Relaxed);
    }
}

impl RetryOptionsBuilder {
    /// Finishes without validating, because validity is known only after merging.
    #[must_use]
    pub fn build(self) -> RetryOptions {
        self.into()
    }
}

impl From<RetryOptionsBuilder> for RetryOptions {
    fn from(values: RetryOptionsBuilder) -> Self {
        Self(Arc::new(Shared::new(values)))
    }
}

impl From<&Self> for RetryOptions {
    fn from(options: &Self) -> Self {
        options.clone()
    }
}

impl Default for RetryOptions {
    fn default() -> Self {
        Self::builder().build()
    }
}

impl PartialEq for RetryOptions {
    fn eq(&self, other: &Self) -> bool {
        self.values() == other.values()
    }
}

impl fmt::Debug for RetryOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.values();
        let mut out = f.debug_struct("RetryOptions");
        for &field in PolicyField::TIMING {
            if let Some(value) = values.fields.get(field) {
                out.field(field.name(), &format_args!("{value}"));
            }
        }
        if values.do_not_retry.replaces {
            out.field("do_not_retry", &values.do_not_retry.list);
        } else if values.do_not_retry.is_set() {
            out.field("also_do_not_retry", &values.do_not_retry.list);
        }
        if let Some(names) = &values.retry_only {
            out.field("retry_only", &names.as_ref().map(|names| &names.list));
        }
        if let Some(seed) = &values.jitter_seed {
            out.field("jitter_seed", seed);
        }
        if let Some(budget) = &values.budget {
            out.field("budget", budget);
        }
        if let Some(hook) = &values.on_retry {
            out.field("on_retry", hook);
        }
        out.finish()
    }
}
