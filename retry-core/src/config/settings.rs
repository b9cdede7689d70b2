//! `Deserialize` for [`RetrySettings`].

use serde::{Deserialize, Deserializer};

use super::section::{self, Key, Section};
use super::value::{Reading, Value};
use crate::options::{Fields, PolicyField, RetrySettings};

macro_rules! keys {
    ($($name:literal $field:ident $setting:ident $read:ident,)*) => {
        fn keys() -> impl Iterator<Item = Key> {
            [$(Key { name: $name, field: Some(PolicyField::$field) }),*].into_iter()
        }

        fn set(&mut self, key: Key, value: &Value) -> Reading<()> {
            $(if key.name == $name {
                self.$setting = value.$read()?;
            })*
            Ok(())
        }
    };
}

impl Section for RetrySettings {
    keys! {
        "initial-retry-delay" InitialInterval initial_retry_delay duration,
        "retry-delay-multiplier" BackoffCoefficient retry_delay_multiplier factor,
        "max-retry-delay" MaximumInterval max_retry_delay duration,
        "jittered" Jitter jittered boolean,
        "max-attempts" MaximumAttempts max_attempts count,
        "total-timeout" TotalTimeout total_timeout duration,
        "initial-rpc-timeout" AttemptTimeout initial_rpc_timeout duration,
        "rpc-timeout-multiplier" AttemptTimeoutMultiplier rpc_timeout_multiplier factor,
        "max-rpc-timeout" MaximumAttemptTimeout max_rpc_timeout duration,
    }

    fn fields(&self) -> Fields {
        self.to_fields()
    }
}

/// Reads the `retry` section itself, and refuses one that is not a valid policy.
impl<'de> Deserialize<'de> for RetrySettings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        section::deserialize(deserializer)
    }
}
