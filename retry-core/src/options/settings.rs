//! Google gax's `RetrySettings`.

use std::time::Duration;

use super::builder::RetryOptionsBuilder;
use super::fields::Fields;
use super::jitter::Jitter;
use super::shared::RetryOptions;

/// The `retry` section of a connector file, with the keys and defaults of Google gax.
///
/// It is a whole policy: as [`RetryOptions`] it sets every timing field, so only an annotation's
/// `do_not_retry` shows through. For a partial override, deserialize `RetryOptions` instead.
///
/// ```
/// use method_retry::{RetryOptions, RetrySettings};
///
/// let options = RetryOptions::from(RetrySettings { max_attempts: 3, ..RetrySettings::default() });
/// assert_eq!(options.to_builder().validate_build_with_defaults()?.maximum_attempts(), Some(3));
/// # Ok::<(), method_retry::InvalidOptions>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RetrySettings {
    /// The wait before the first retry. Default zero.
    pub initial_retry_delay: Duration,
    /// The factor by which each wait exceeds the one before. Default 1.
    pub retry_delay_multiplier: f64,
    /// The cap on the wait. Default zero, so an initial delay needs it too.
    pub max_retry_delay: Duration,
    /// Whether waits have [full jitter](Jitter::Full). Default true.
    pub jittered: bool,
    /// The most attempts to make. Zero, the default, is no limit.
    pub max_attempts: u32,
    /// The time limit of the whole call. Zero, the default, is no limit; but with `max_attempts`
    /// zero too, there is one attempt only.
    pub total_timeout: Duration,
    /// The timeout of the first attempt. Zero, the default, is none.
    pub initial_rpc_timeout: Duration,
    /// The factor by which that timeout grows per attempt. Default 1.
    pub rpc_timeout_multiplier: f64,
    /// The cap on that timeout. Default zero, so an initial timeout needs it too.
    pub max_rpc_timeout: Duration,
}

impl Default for RetrySettings {
    fn default() -> Self {
        Self {
            initial_retry_delay: Duration::ZERO,
            retry_delay_multiplier: 1.0,
            max_retry_delay: Duration::ZERO,
            jittered: true,
            max_attempts: 0,
            total_timeout: Duration::ZERO,
            initial_rpc_timeout: Duration::ZERO,
            rpc_timeout_multiplier: 1.0,
            max_rpc_timeout: Duration::ZERO,
        }
    }
}

impl RetrySettings {
    pub(crate) fn to_fields(self) -> Fields {
        let limit = |duration: Duration| (!duration.is_zero()).then_some(duration);
        let attempt_timeout = limit(self.initial_rpc_timeout);
        Fields {
            initial_interval: Some(self.initial_retry_delay),
            backoff_coefficient: Some(self.retry_delay_multiplier),
            maximum_interval: Some(self.max_retry_delay),
            maximum_attempts: Some(match self.max_attempts {
                0 => self.total_timeout.is_zero().then_some(1),
                attempts => Some(attempts),
            }),
            expiration: Some(None),
            total_timeout: Some(limit(self.total_timeout)),
            attempt_timeout: Some(attempt_timeout),
            attempt_timeout_multiplier: Some(self.rpc_timeout_multiplier),
            // Beside a timeout, a cap of zero is a cap below it, which gax refuses too.
            maximum_attempt_timeout: Some(
                (attempt_timeout.map(|_| self.max_rpc_timeout)).or(limit(self.max_rpc_timeout)),
            ),
            jitter: Some(if self.jittered { Jitter::Full } else { Jitter::None }),
            ..Fields::UNSET
        }
    }
}

impl From<RetrySettings> for RetryOptions {
    fn from(settings: RetrySettings) -> Self {
        RetryOptionsBuilder::with_fields(settings.to_fields()).build()
    }
}
