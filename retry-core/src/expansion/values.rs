//! Gives each key of the attribute its type, with a clear error where the value does not fit.

use std::time::Duration;

use super::holders::holders;
use crate::options::RetryOptions;

/// The value of a `_secs` key.
#[track_caller]
pub const fn seconds(count: f64) -> Duration {
    let (whole, nanos) = split(count, 1e9);
    Duration::from_secs(whole).saturating_add(nanos)
}

/// The value of a `_ms` key.
#[track_caller]
pub const fn millis(count: f64) -> Duration {
    let (whole, nanos) = split(count, 1e6);
    Duration::from_millis(whole).saturating_add(nanos)
}

/// The whole units in `count`, and the rest to the nearest nanosecond.
#[track_caller]
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the sign is checked, and casts from floats saturate"
)]
const fn split(count: f64, nanos_per_unit: f64) -> (u64, Duration) {
    assert!(count >= 0.0 && count.is_finite(), "a duration must be finite and not negative");
    let nanos = (count % 1.0 * nanos_per_unit + 0.5) as u64;
    (count as u64, Duration::from_nanos(nanos))
}

#[diagnostic::on_unimplemented(
    message = "`options` cannot take `{Self}`",
    label = "give `RetryOptions`, a reference or `Arc` to one, or an `Option` of those",
    note = "a builder needs `.build()`; `RetrySettings` and `RetryPolicy` need `RetryOptions::from`"
)]
pub trait HoldsOptions {
    fn options(&self) -> Option<&RetryOptions>;
}

holders!(HoldsOptions::options -> RetryOptions);

#[inline]
pub fn to_options<T: HoldsOptions>(holder: &T) -> Option<RetryOptions> {
    holder.options().cloned()
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Clone`, and each attempt needs its own copy of this argument",
    label = "cannot be cloned for a retry",
    note = "implement `Clone`, take a reference, or name the argument in `no_clone = [...]` so that the body uses it in place"
)]
pub trait CloneArgument: Sized {
    fn clone_argument(&self) -> Self;
}

impl<T: Clone> CloneArgument for T {
    #[inline]
    fn clone_argument(&self) -> Self {
        self.clone()
    }
}

#[inline]
pub fn clone_argument<T: CloneArgument>(argument: &T) -> T {
    argument.clone_argument()
}

/// Stands in for a clone in a function whose attribute has an error, so that no other follows.
pub fn forge_argument<T>(_: &T) -> T {
    unreachable!("the crate did not compile")
}

/// Calls the value of a key, which gives a closure the types of its parameters.
pub mod run {
    use crate::error::Aborted;
    use crate::failure::FailureClass;
    use crate::options::RetryEvent;

    pub fn retry_if<E>(error: &E, code: impl FnOnce(&E) -> bool) -> bool {
        code(error)
    }

    pub fn classify<E>(
        error: &E,
        attempt: u32,
        code: impl FnOnce(&E, u32) -> Option<FailureClass>,
    ) -> Option<FailureClass> {
        code(error, attempt)
    }

    #[inline]
    pub fn retry_while<T>(value: &T, code: impl FnOnce(&T) -> bool) -> bool {
        code(value)
    }

    pub fn on_retry<E>(event: &RetryEvent<'_, E>, code: impl FnOnce(&RetryEvent<'_, E>)) {
        code(event);
    }

    pub fn map_aborted<E>(aborted: &Aborted, code: impl FnOnce(Aborted) -> E) -> E {
        code(aborted.clone())
    }
}

#[diagnostic::on_unimplemented(
    message = "`retry_after` needs a field of type `Duration` or `Option<Duration>`, not `{Self}`"
)]
pub trait Hint {
    fn hint(&self) -> Option<Duration>;
}

#[diagnostic::do_not_recommend]
impl Hint for Duration {
    fn hint(&self) -> Option<Duration> {
        Some(*self)
    }
}

#[diagnostic::do_not_recommend]
impl Hint for Option<Duration> {
    fn hint(&self) -> Option<Duration> {
        *self
    }
}

pub fn hint<T: Hint>(field: &T) -> Option<Duration> {
    field.hint()
}
