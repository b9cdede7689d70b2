//! Timing fields that annotations share.

use std::time::Duration;

use super::builder::RetryOptionsBuilder;
use super::fields::Fields;
use super::jitter::Jitter;
use super::shared::RetryOptions;
use super::table::with_fields;

/// A constant set of timing fields. It lies below the annotation that names it, and the compiler
/// checks the two together.
///
/// ```
/// use method_retry::{Preset, method_retry};
///
/// const DATABASE: Preset = Preset::STANDARD.maximum_attempts(5);
///
/// #[method_retry(preset = DATABASE, initial_interval_ms = 20)]
/// async fn save() -> std::io::Result<()> {
///     Ok(())
/// }
///
/// assert_eq!(save().policy()?.maximum_attempts(), Some(5));
/// # Ok::<(), method_retry::InvalidOptions>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Preset(pub(crate) Fields);

macro_rules! setters {
    ($(
        $(#[$doc:meta])*
        $name:ident, $variant:ident: $kind:ident($type:ty) $(= $default:expr)? $(, $off:ident($limit:ty))?;
    )*) => {$(
        setters!($name: $type $(, $off($limit))?);
    )*};
    ($name:ident: $type:ty) => {
        setters!(@set $name: $type, |value| value);
    };
    ($name:ident: $type:ty, $off:ident($limit:ty)) => {
        setters!(@set $name: $limit, |value| Some(value));

        #[doc = concat!("Lifts the limit `", stringify!($name), "`.")]
        pub const fn $off(mut self) -> Self {
            self.0.$name = Some(None);
            self
        }
    };
    (@set $name:ident: $type:ty, |$value:ident| $held:expr) => {
        #[doc = concat!("Sets [`", stringify!($name), "`](crate::RetryPolicy::", stringify!($name), ").")]
        pub const fn $name(mut self, $value: $type) -> Self {
            self.0.$name = Some($held);
            self
        }
    };
}

impl Preset {
    /// No field set.
    pub const EMPTY: Self = Self(Fields::UNSET);

    /// 10 attempts, with waits that double from 100 ms to 5 s, and equal jitter.
    pub const STANDARD: Self = Self::EMPTY
        .initial_interval(Duration::from_millis(100))
        .backoff_coefficient(2.0)
        .maximum_interval(Duration::from_secs(5))
        .maximum_attempts(10)
        .jitter(Jitter::Equal);

    with_fields!(setters);
}

impl From<Preset> for RetryOptions {
    fn from(preset: Preset) -> Self {
        RetryOptionsBuilder::with_fields(preset.0).build()
    }
}
