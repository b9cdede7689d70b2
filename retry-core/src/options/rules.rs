//! The validation rules. They are `const`, so the attribute runs the same ones at compile time.

use std::time::Duration;

use super::fields::{Fields, PolicyField};

/// A broken rule.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub(crate) field: PolicyField,
    /// The field that `field` clashes with.
    pub(crate) other: Option<PolicyField>,
    pub(crate) rule: &'static str,
}

impl Fault {
    pub(crate) const fn new(field: PolicyField, rule: &'static str) -> Self {
        Self { field, other: None, rule }
    }
}

impl Fields {
    /// The first rule that a complete policy breaks.
    pub(crate) const fn fault(&self) -> Option<Fault> {
        if let Some(fault) = self.partial_fault() {
            return Some(fault);
        }
        let is_limited = self.maximum_attempts.flatten().is_some()
            || self.expiration.flatten().is_some()
            || self.total_timeout.flatten().is_some();
        let rule = match self.initial_interval {
            None => "`initial_interval` is required: set the wait before the first retry",
            Some(wait) if wait.is_zero() && !is_limited => {
                "a zero `initial_interval` would spin for ever: \
                 add `maximum_attempts`, `expiration` or `total_timeout`"
            }
            Some(_) => return None,
        };
        Some(Fault::new(PolicyField::InitialInterval, rule))
    }

    /// The same for one layer, which others may complete.
    pub(crate) const fn partial_fault(&self) -> Option<Fault> {
        if let Some(field) = self.first_disallowed() {
            return Some(Fault::new(field, field.rule()));
        }
        if is_below(self.maximum_interval, self.initial_interval) {
            return Some(Fault {
                field: PolicyField::MaximumInterval,
                other: Some(PolicyField::InitialInterval),
                rule: "`maximum_interval` must not be below `initial_interval`: raise the cap",
            });
        }
        if is_below(self.maximum_attempt_timeout.flatten(), self.attempt_timeout.flatten()) {
            return Some(Fault {
                field: PolicyField::MaximumAttemptTimeout,
                other: Some(PolicyField::AttemptTimeout),
                rule: "`maximum_attempt_timeout` must not be below `attempt_timeout`: raise the cap",
            });
        }
        None
    }
}

/// `Duration`'s own comparison is not `const`.
const fn is_below(left: Option<Duration>, right: Option<Duration>) -> bool {
    matches!((left, right), (Some(left), Some(right)) if left.checked_sub(right).is_none())
}

/// Checks one field in a constant. The macro spans each call to that field's key.
///
/// # Panics
///
/// If `fault` is in `field`, which fails the build.
#[track_caller]
pub const fn blame(fault: Option<Fault>, field: PolicyField) {
    if let Some(fault) = fault {
        assert!(fault.field as u8 != field as u8, "{}", fault.rule);
    }
}

/// As [`blame`], for a fault that is in none of the attribute's own fields.
///
/// # Panics
///
/// If there is a `fault`, which fails the build.
#[track_caller]
pub const fn blame_preset(fault: Option<Fault>) {
    if let Some(fault) = fault {
        panic!("{}", fault.rule);
    }
}
