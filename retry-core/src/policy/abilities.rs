//! Which options a call site can honour.

use crate::options::{Field, Fields};

/// What a call site can do, as far as it decides whether options are valid there.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    /// The error type has failure types, so a list of names can match.
    pub named: bool,
    /// The failure type of the variant with this identifier.
    pub variant_name: fn(&str) -> Option<&'static str>,
    /// What becomes of a timeout.
    pub timeouts: Timeouts,
}

/// What becomes of a timeout at a call site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timeouts {
    /// The driver cuts the attempt, or the body applies the timeout itself.
    Applied,
    /// The attempt blocks, and its body does not ask for its timeout.
    Blocking,
    /// The attempt can be cut, but the error type has no way to say so.
    Unreportable,
}

impl Timeouts {
    /// For an async method whose error type has this conversion, or none.
    #[must_use]
    pub fn reported_by<E>(conversion: Option<fn(crate::Aborted) -> E>) -> Self {
        conversion.map_or(Self::Unreportable, |_| Self::Applied)
    }
}

/// An option that a call site cannot honour.
#[derive(Clone, Copy)]
pub(crate) struct Refusal {
    /// `None` for `do_not_retry`.
    pub(crate) field: Option<Field>,
    pub(crate) rule: &'static str,
}

impl Abilities {
    /// For options that are checked apart from any call.
    pub const ALL: Self = Self { named: true, variant_name: |_| None, timeouts: Timeouts::Applied };

    #[inline(always)]
    pub(crate) fn refusal(self, fields: &Fields, has_names: bool) -> Option<Refusal> {
        const NAMELESS: &str = "`do_not_retry` lists names, but this call can read none: \
             its error must be a `Failure`, and a closure must not go through `retry_if`";
        const BLOCKING: &str = "`attempt_timeout` cannot cut a blocking attempt: \
             switch it off, or take `attempt = …` in the attribute and apply it in the body";
        const UNREPORTABLE: &str = "a timeout needs an error to return: \
             implement `From<Aborted>` for the error type, or give the method `map_aborted`";

        let attempt = fields.attempt_timeout.flatten().is_some();
        let total = fields.total_timeout.flatten().is_some();
        let (field, rule) = match self.timeouts {
            _ if has_names && !self.named => (None, NAMELESS),
            Timeouts::Blocking if attempt => (Some(Field::AttemptTimeout), BLOCKING),
            Timeouts::Unreportable if attempt => (Some(Field::AttemptTimeout), UNREPORTABLE),
            Timeouts::Unreportable if total => (Some(Field::TotalTimeout), UNREPORTABLE),
            _ => return None,
        };
        Some(Refusal { field, rule })
    }
}
