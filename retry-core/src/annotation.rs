//! The constant part of a `#[method_retry(...)]` attribute.

use crate::RetryOptionsBuilder;
use crate::options::{Fault, Field, Fields, Summary};

/// What the attribute says of one function, apart from the code in its keys.
#[derive(Debug)]
pub struct Annotation {
    pub(crate) function: &'static str,
    pub(crate) fields: Fields,
    pub(crate) summary: Summary,
    pub(crate) entries: &'static [Entry],
    keys: u8,
}

/// An entry of `do_not_retry`.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    /// A failure type.
    Name(&'static str),
    /// A pattern that matches a whole variant: its source text and the variant's identifier.
    Variant(&'static str, &'static str),
    /// Any other pattern, as source text.
    Pattern(&'static str),
}

impl Annotation {
    /// The attribute has `options = …`, so its own fields may be incomplete.
    pub const OPTIONS: u8 = 1;
    /// The attribute has `retry_while`.
    pub const RETRY_WHILE: u8 = 1 << 1;
    /// The attribute has `on_retry`.
    pub const ON_RETRY: u8 = 1 << 2;
    /// The attribute has `attempt = …`, so a blocking body can apply a timeout itself.
    pub const ATTEMPT: u8 = 1 << 3;
    /// A stub checked the options of every call when it was built.
    pub const CHECKED_BY_STUB: u8 = 1 << 4;
    /// The attribute has `retry_if`.
    pub const RETRY_IF: u8 = 1 << 5;

    /// Stands in where code has no annotation, and may have a classifier.
    pub(crate) const NONE: Self = Self::new("", Fields::UNSET, &[], Self::RETRY_IF);

    /// `keys` is a union of the constants above.
    #[must_use]
    pub const fn new(
        function: &'static str,
        fields: Fields,
        entries: &'static [Entry],
        keys: u8,
    ) -> Self {
        Self { function, fields, summary: fields.summary(), entries, keys }
    }

    #[inline]
    pub(crate) const fn has(&self, key: u8) -> bool {
        self.keys & key != 0
    }

    /// The rule that the attribute breaks, if any.
    #[must_use]
    pub const fn fault(&self) -> Option<Fault> {
        if self.summary.valid {
            None
        } else if self.has(Self::OPTIONS) {
            self.fields.partial_fault()
        } else {
            self.fields.fault()
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.entries.iter().filter_map(|entry| match *entry {
            Entry::Name(name) => Some(name),
            Entry::Variant(..) | Entry::Pattern(_) => None,
        })
    }

    pub(crate) fn to_builder(&self) -> RetryOptionsBuilder {
        RetryOptionsBuilder::from(self.fields).also_do_not_retry(self.names())
    }
}

/// Checks one field in a constant. The macro spans each call to that field's key.
///
/// # Panics
///
/// If `fault` is in `field`, which fails the build.
#[track_caller]
pub const fn blame(fault: Option<Fault>, field: Field) {
    if let Some(fault) = fault {
        assert!(fault.field as u8 != field as u8, "{}", fault.rule);
    }
}
