//! `Serialize` and `Deserialize` for [`RetryOptions`].

use std::time::Duration;

use serde::ser::{Error as _, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::duration;
use super::section::{self, Key, Section};
use super::value::{Reading, Value};
use crate::options::{Field, Fields};
use crate::{RetryOptions, RetryOptionsBuilder};

const REPLACE: &str = "do_not_retry";
const ADD: &str = "also_do_not_retry";

impl Section for RetryOptionsBuilder {
    fn keys() -> impl Iterator<Item = Key> {
        let fields = Field::ALL.map(|field| Key { name: field.name(), field: Some(field) });
        fields.into_iter().chain([REPLACE, ADD].map(|name| Key { name, field: None }))
    }

    fn set(&mut self, key: Key, value: &Value) -> Reading<()> {
        let Some(field) = key.field else {
            self.names.replaces |= key.name == REPLACE;
            self.names.add(value.names()?);
            return Ok(());
        };
        let fields = &mut self.fields;
        let limit = || value.limit(Value::duration).map(Some);
        match field {
            Field::InitialInterval => fields.initial_interval = Some(value.duration()?),
            Field::BackoffCoefficient => fields.backoff_coefficient = Some(value.factor()?),
            Field::MaximumInterval => fields.maximum_interval = Some(value.duration()?),
            Field::MaximumAttempts => fields.maximum_attempts = Some(value.limit(attempts)?),
            Field::Expiration => fields.expiration = limit()?,
            Field::TotalTimeout => fields.total_timeout = limit()?,
            Field::AttemptTimeout => fields.attempt_timeout = limit()?,
            Field::AttemptTimeoutMultiplier => {
                fields.attempt_timeout_multiplier = Some(value.factor()?);
            }
            Field::MaximumAttemptTimeout => fields.maximum_attempt_timeout = limit()?,
            Field::Jitter => fields.jitter = Some(value.jitter()?),
            Field::MaximumRetryAfter => fields.maximum_retry_after = Some(value.duration()?),
        }
        Ok(())
    }

    fn fields(&self) -> Fields {
        self.fields
    }
}

fn attempts(value: &Value) -> Reading<u32> {
    match value.count() {
        Ok(0) => Err("0 could mean several things: write 1 for no retries, `unlimited` for no \
                      limit, or remove the key to keep the annotation's"),
        Ok(attempts) => Ok(attempts),
        Err(_) => Err("expected a whole number from 1 to 4294967295, or `unlimited`"),
    }
}

/// Reads a partial override: a key that is absent or null stays unset. What would be wrong under
/// any annotation is refused here, and the rest when the layers are merged.
impl<'de> Deserialize<'de> for RetryOptions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        section::deserialize(deserializer).map(RetryOptionsBuilder::build)
    }
}

/// Writes the fields that are set. The budget, the hook and the jitter seed belong to one process,
/// and are left out. Options that could not be read back are refused.
impl Serialize for RetryOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let RetryOptionsBuilder { fields, names, .. } = self.values();
        if let Some(fault) = fields.partial_fault() {
            return Err(S::Error::custom(section::explain::<RetryOptionsBuilder>(fault, fields)));
        }
        let set = Field::ALL.into_iter().filter(|&field| fields.is_set(field));
        let length = set.clone().count() + usize::from(names.is_set());
        let mut map = serializer.serialize_map(Some(length))?;
        for field in set {
            map.serialize_entry(field.name(), &Written(fields, field))?;
        }
        if names.is_set() {
            map.serialize_entry(if names.replaces { REPLACE } else { ADD }, &names.list)?;
        }
        map.end()
    }
}

/// The value of a field that is set.
struct Written<'a>(&'a Fields, Field);

impl Serialize for Written<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(fields, field) = self;
        let time: Option<Duration> = match field {
            Field::BackoffCoefficient => return fields.backoff_coefficient().serialize(serializer),
            Field::AttemptTimeoutMultiplier => {
                return fields.attempt_timeout_multiplier().serialize(serializer);
            }
            Field::Jitter => return serializer.collect_str(&fields.jitter()),
            Field::MaximumAttempts => match fields.maximum_attempts.flatten() {
                Some(attempts) => return attempts.serialize(serializer),
                None => return serializer.serialize_str("unlimited"),
            },
            Field::InitialInterval => fields.initial_interval,
            Field::MaximumInterval => fields.maximum_interval,
            Field::MaximumRetryAfter => fields.maximum_retry_after,
            Field::Expiration => fields.expiration.flatten(),
            Field::TotalTimeout => fields.total_timeout.flatten(),
            Field::AttemptTimeout => fields.attempt_timeout.flatten(),
            Field::MaximumAttemptTimeout => fields.maximum_attempt_timeout.flatten(),
        };
        serializer.serialize_str(time.map(duration::print).as_deref().unwrap_or("off"))
    }
}
