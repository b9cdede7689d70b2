//! A merged `do_not_retry` or `retry_only`.

use std::borrow::Cow;

use crate::options::{Entry, Names};

/// The failure type that stands for a variant of a function's error.
pub type VariantName = fn(&str) -> Option<&'static str>;

/// The annotation's entries, unless a layer replaced them, and the names that layers added.
pub(crate) struct List<'a> {
    pub(crate) entries: Cow<'static, [Entry]>,
    added: Vec<&'a str>,
}

impl<'a> List<'a> {
    pub(crate) fn of_entries(entries: Cow<'static, [Entry]>) -> Self {
        Self { entries, added: Vec::new() }
    }

    pub(super) fn of_names(names: &'a Names) -> Self {
        Self { entries: Cow::Borrowed(&[]), added: names.list.iter().map(String::as_str).collect() }
    }

    pub(super) fn overlay(&mut self, above: &'a Names) {
        if above.replaces {
            *self = Self::of_names(above);
        } else {
            self.added.extend(above.list.iter().map(String::as_str));
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries
            .iter()
            .filter_map(|entry| -> Option<&str> { entry.name() })
            .chain(self.added.iter().copied())
    }

    pub(super) fn patterns(&self, variant_name: VariantName) -> Vec<ListedPattern> {
        self.entries.iter().filter_map(|entry| ListedPattern::new(entry, variant_name)).collect()
    }
}

/// A pattern in an annotation's `do_not_retry` or `retry_only`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListedPattern {
    source: &'static str,
    failure_type: Option<&'static str>,
}

impl ListedPattern {
    pub(crate) fn new(entry: &Entry, variant_name: VariantName) -> Option<Self> {
        let Entry::Pattern { source, variant, .. } = *entry else { return None };
        Some(Self { source, failure_type: variant.and_then(variant_name) })
    }

    /// The pattern as it was written.
    #[must_use]
    pub fn source(&self) -> &'static str {
        self.source
    }

    /// The failure type that stands for it, if the pattern is a whole variant of a derived
    /// [`Failure`](crate::Failure).
    #[must_use]
    pub fn failure_type(&self) -> Option<&'static str> {
        self.failure_type
    }
}
