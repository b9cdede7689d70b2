//! How a policy describes itself.

use std::fmt;

use super::{Abilities, RetryPolicy};
use crate::annotation::{Annotation, Entry};
use crate::error::Setting;
use crate::options::Field;

/// Where a field's value came from. A later layer wins over an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PolicyLayer {
    /// No layer set the field.
    Default,
    /// The `#[method_retry(...)]` attribute.
    Annotation,
    /// A stub's options for all its methods.
    Stub,
    /// A stub's options for one method.
    Method,
    /// The attribute's `options = …`, or the options given to a closure, a layer or a builder.
    Options,
    /// One call's `.with_options(…)`, or one request's options.
    WithOptions,
}

impl fmt::Display for PolicyLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Default => "default",
            Self::Annotation => "annotation",
            Self::Stub => "stub options",
            Self::Method => "method options",
            Self::Options => "options",
            Self::WithOptions => "with_options",
        })
    }
}

/// A pattern in an annotation's `do_not_retry`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListedPattern {
    source: &'static str,
    failure_type: Option<&'static str>,
}

impl ListedPattern {
    pub(crate) fn new(entry: Entry, abilities: Abilities) -> Option<Self> {
        let (source, failure_type) = match entry {
            Entry::Name(_) => return None,
            Entry::Variant(source, variant) => (source, (abilities.variant_name)(variant)),
            Entry::Pattern(source) => (source, None),
        };
        Some(Self { source, failure_type })
    }

    pub(super) fn all(annotation: &Annotation, abilities: Abilities) -> Vec<Self> {
        let entries = annotation.entries.iter();
        entries.filter_map(|&entry| Self::new(entry, abilities)).collect()
    }

    /// The pattern as it was written.
    #[must_use]
    pub fn source(&self) -> &'static str {
        self.source
    }

    /// The failure type that matches exactly the same errors, if the pattern is a whole variant
    /// of a derived [`Failure`](crate::Failure).
    #[must_use]
    pub fn failure_type(&self) -> Option<&'static str> {
        self.failure_type
    }
}

impl RetryPolicy {
    /// The highest layer that set the field of this name, or `None` if there is no such field.
    #[must_use]
    pub fn set_by(&self, field: &str) -> Option<PolicyLayer> {
        let setting = self.settings().find(|setting| setting.field == field)?;
        Some(setting.layer)
    }

    fn settings(&self) -> impl Iterator<Item = Setting> {
        let fields = Field::ALL.into_iter().map(Some).chain([None]);
        fields.map(|field| self.setting(field))
    }
}

impl fmt::Display for RetryPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for Setting { field, value, layer } in self.settings() {
            write!(f, "{separator}{field:<27} {value:<10} ({layer})")?;
            separator = "\n";
        }
        if let Some(budget) = self.budget() {
            write!(f, "\n{:<27} {budget:?}", "budget")?;
        }
        Ok(())
    }
}
