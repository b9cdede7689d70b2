//! The timing fields of one layer, and their defaults.

use std::time::Duration;

use super::Jitter;

macro_rules! fields {
    ($($variant:ident $name:ident: $value:ty,)*) => {
        /// The timing fields of a layer. `None` is unset; a limit of `Some(None)` is switched off.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct Fields {
            $(#[doc = stringify!($name)] pub $name: Option<$value>,)*
        }

        /// Names one of the [`Fields`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field {
            $(#[doc = stringify!($name)] $variant,)*
        }

        impl Field {
            pub(crate) const ALL: [Self; [$(Self::$variant),*].len()] = [$(Self::$variant),*];

            pub(crate) const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)*
                }
            }
        }

        impl Fields {
            /// No field set.
            pub const UNSET: Self = Self { $($name: None,)* };

            /// Field by field, `above` wins where it is set.
            #[inline(always)]
            pub(crate) fn merge(&self, above: &Self) -> Self {
                Self { $($name: if above.$name.is_some() { above.$name } else { self.$name },)* }
            }

            pub(crate) const fn is_set(&self, field: Field) -> bool {
                match field {
                    $(Field::$variant => self.$name.is_some(),)*
                }
            }

            #[cfg(feature = "serde")]
            pub(crate) fn unset(&mut self, field: Field) {
                match field {
                    $(Field::$variant => self.$name = None,)*
                }
            }

            pub(crate) const fn is_empty(&self) -> bool {
                $(self.$name.is_none())&&*
            }
        }
    };
}

fields! {
    InitialInterval initial_interval: Duration,
    BackoffCoefficient backoff_coefficient: f64,
    MaximumInterval maximum_interval: Duration,
    MaximumAttempts maximum_attempts: Option<u32>,
    Expiration expiration: Option<Duration>,
    TotalTimeout total_timeout: Option<Duration>,
    AttemptTimeout attempt_timeout: Option<Duration>,
    AttemptTimeoutMultiplier attempt_timeout_multiplier: f64,
    MaximumAttemptTimeout maximum_attempt_timeout: Option<Duration>,
    Jitter jitter: Jitter,
    MaximumRetryAfter maximum_retry_after: Duration,
}

impl Fields {
    #[inline(always)]
    pub(crate) fn initial_interval(&self) -> Duration {
        self.initial_interval.unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn backoff_coefficient(&self) -> f64 {
        self.backoff_coefficient.unwrap_or(2.0)
    }

    #[inline(always)]
    pub(crate) fn maximum_interval(&self) -> Duration {
        self.maximum_interval.unwrap_or_else(|| self.initial_interval().saturating_mul(100))
    }

    pub(crate) fn attempt_timeout_multiplier(&self) -> f64 {
        self.attempt_timeout_multiplier.unwrap_or(1.0)
    }

    #[inline(always)]
    pub(crate) fn jitter(&self) -> Jitter {
        self.jitter.unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn maximum_retry_after(&self) -> Duration {
        self.maximum_retry_after.unwrap_or(Duration::from_secs(3600))
    }

    /// Every field set, to its default where it was unset.
    pub(crate) fn with_defaults(&self) -> Self {
        Self {
            initial_interval: self.initial_interval,
            backoff_coefficient: Some(self.backoff_coefficient()),
            maximum_interval: Some(self.maximum_interval()),
            maximum_attempts: Some(self.maximum_attempts.flatten()),
            expiration: Some(self.expiration.flatten()),
            total_timeout: Some(self.total_timeout.flatten()),
            attempt_timeout: Some(self.attempt_timeout.flatten()),
            attempt_timeout_multiplier: Some(self.attempt_timeout_multiplier()),
            maximum_attempt_timeout: Some(self.maximum_attempt_timeout.flatten()),
            jitter: Some(self.jitter()),
            maximum_retry_after: Some(self.maximum_retry_after()),
        }
    }

    /// The value in effect, as people read it.
    pub(crate) fn describe(&self, field: Field) -> String {
        let or = |value: Option<Duration>, absent: &str| {
            value.map_or_else(|| absent.to_owned(), |value| format!("{value:?}"))
        };
        match field {
            Field::InitialInterval => or(self.initial_interval, "unset"),
            Field::BackoffCoefficient => self.backoff_coefficient().to_string(),
            Field::MaximumInterval => format!("{:?}", self.maximum_interval()),
            Field::MaximumAttempts => self
                .maximum_attempts
                .flatten()
                .map_or_else(|| "unlimited".to_owned(), |limit| limit.to_string()),
            Field::Expiration => or(self.expiration.flatten(), "off"),
            Field::TotalTimeout => or(self.total_timeout.flatten(), "off"),
            Field::AttemptTimeout => or(self.attempt_timeout.flatten(), "off"),
            Field::AttemptTimeoutMultiplier => self.attempt_timeout_multiplier().to_string(),
            Field::MaximumAttemptTimeout => or(self.maximum_attempt_timeout.flatten(), "off"),
            Field::Jitter => self.jitter().to_string(),
            Field::MaximumRetryAfter => format!("{:?}", self.maximum_retry_after()),
        }
    }
}
