//! The validation rules. They are `const`, so the attribute runs the same ones at compile time.

use std::time::Duration;

use super::{Field, Fields};

/// A broken rule.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub(crate) field: Field,
    /// The field that `field` clashes with.
    pub(crate) other: Option<Field>,
    pub(crate) rule: &'static str,
}

/// Returns a [`Fault`] from the enclosing function if the condition holds.
macro_rules! refuse {
    ($broken:expr, $field:ident $(and $other:ident)?, $rule:literal) => {
        if $broken {
            let others: &[Field] = &[$(Field::$other)?];
            return Some(Fault { field: Field::$field, other: others.first().copied(), rule: $rule });
        }
    };
}

impl Fields {
    /// Checks a complete merge.
    pub(crate) const fn fault(&self) -> Option<Fault> {
        match self.partial_fault() {
            None => self.joint_fault(),
            fault => fault,
        }
    }

    /// Checks the rules that a merge can break even if each of its layers is sound.
    #[inline(always)]
    pub(crate) const fn joint_fault(&self) -> Option<Fault> {
        refuse!(
            self.initial_interval.is_none(),
            InitialInterval,
            "`initial_interval` is required: set the wait before the first retry"
        );
        refuse!(
            is_zero(self.initial_interval)
                && self.maximum_attempts.flatten().is_none()
                && self.expiration.flatten().is_none()
                && self.total_timeout.flatten().is_none(),
            InitialInterval,
            "a zero `initial_interval` would spin for ever: \
             add `maximum_attempts`, `expiration` or `total_timeout`"
        );
        self.cap_fault()
    }

    /// Checks what can be known of one layer, whatever the others set.
    pub(crate) const fn partial_fault(&self) -> Option<Fault> {
        refuse!(
            is_bad_factor(self.backoff_coefficient),
            BackoffCoefficient,
            "`backoff_coefficient` must be finite and at least 1; 1 gives a constant wait"
        );
        refuse!(
            matches!(self.maximum_attempts, Some(Some(0))),
            MaximumAttempts,
            "`maximum_attempts` counts the first attempt: write 1 for no retries, \
             or leave it out for no limit"
        );
        refuse!(
            is_zero(self.expiration.flatten()),
            Expiration,
            "`expiration` must be above zero: leave it out or switch it off for no limit"
        );
        refuse!(
            is_zero(self.total_timeout.flatten()),
            TotalTimeout,
            "`total_timeout` must be above zero: leave it out or switch it off for no limit"
        );
        refuse!(
            is_zero(self.attempt_timeout.flatten()),
            AttemptTimeout,
            "`attempt_timeout` must be above zero: leave it out or switch it off for no limit"
        );
        refuse!(
            is_bad_factor(self.attempt_timeout_multiplier),
            AttemptTimeoutMultiplier,
            "`attempt_timeout_multiplier` must be finite and at least 1; 1 gives a constant timeout"
        );
        self.cap_fault()
    }

    #[inline(always)]
    const fn cap_fault(&self) -> Option<Fault> {
        refuse!(
            is_below(self.maximum_interval, self.initial_interval),
            MaximumInterval and InitialInterval,
            "`maximum_interval` must not be below `initial_interval`: raise the cap"
        );
        refuse!(
            is_below(self.maximum_attempt_timeout.flatten(), self.attempt_timeout.flatten()),
            MaximumAttemptTimeout and AttemptTimeout,
            "`maximum_attempt_timeout` must not be below `attempt_timeout`: raise the cap"
        );
        None
    }
}

#[inline(always)]
const fn is_zero(duration: Option<Duration>) -> bool {
    matches!(duration, Some(duration) if duration.is_zero())
}

const fn is_bad_factor(factor: Option<f64>) -> bool {
    matches!(factor, Some(factor) if !(factor >= 1.0 && factor < f64::INFINITY))
}

/// `Duration`'s own comparison is not `const`.
#[inline(always)]
pub(super) const fn is_below(left: Option<Duration>, right: Option<Duration>) -> bool {
    matches!((left, right), (Some(left), Some(right)) 
        if left.as_secs() < right.as_secs() || left.as_secs() == right.as_secs() && left.subsec_nanos() < right.subsec_nanos())
}
