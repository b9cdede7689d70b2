//! `Serialize` and `Deserialize` for [`RetryOptions`].

use serde::ser::{Error as _, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::duration;
use super::section::{self, Key, Section};
use super::value::{Reading, Value};
use crate::options::{self, Fields, Kind, Names, PolicyField, RetryOptions, RetryOptionsBuilder};

const REPLACE: &str = PolicyField::DoNotRetry.name();
const ADD: &str = "also_do_not_retry";
const ONLY: &str = PolicyField::RetryOnly.name();

impl Section for RetryOptionsBuilder {
    fn keys() -> impl Iterator<Item = Key> {
        let fields = PolicyField::TIMING.iter().map(|&it| Key { name: it.name(), field: Some(it) });
        fields.chain([REPLACE, ADD, ONLY].map(|name| Key { name, field: None }))
    }

    fn set(&mut self, key: Key, value: &Value) -> Reading<()> {
        if let Some(field) = key.field {
            self.fields.set(field, field.kind().map(|kind| read(kind, value)).transpose()?);
        } else if key.name == ONLY {
            self.retry_only = Some(value.limit(|value| value.names().map(Names::only))?);
        } else {
            self.do_not_retry.replaces |= key.name == REPLACE;
            self.do_not_retry.add(value.names()?);
        }
        Ok(())
    }

    fn fields(&self) -> Fields {
        self.fields
    }
}

fn read(kind: Kind, value: &Value) -> Reading<options::Value> {
    Ok(match kind {
        Kind::Wait => options::Value::Wait(value.duration()?),
        Kind::Factor => options::Value::Factor(value.factor()?),
        Kind::Count => options::Value::Count(attempts(value)?),
        Kind::TimeLimit => options::Value::TimeLimit(value.limit(Value::duration)?),
        Kind::TimeCap => options::Value::TimeCap(value.limit(Value::duration)?),
        Kind::Jitter => options::Value::Jitter(value.jitter()?),
    })
}

fn attempts(value: &Value) -> Reading<Option<u32>> {
    if value.is_one_of(&["unlimited"]) {
        return Ok(None);
    }
    if value.count() == Ok(0) || value.is_one_of(&["false", "none", "no", "off"]) {
        return Err(
            "this could mean several things: write `1` for no retries, `unlimited` for no \
                    limit, or remove the key to keep the annotation's",
        );
    }
    (value.count().map(Some))
        .map_err(|_| "expected a whole number from 1 to 4294967295, or `unlimited`")
}

/// Reads a partial override: a key that is absent, null or blank stays unset. What would be wrong under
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
        let RetryOptionsBuilder { fields, do_not_retry, retry_only, .. } = self.values();
        if let Some(fault) = fields.partial_fault() {
            return Err(S::Error::custom(section::explain::<RetryOptionsBuilder>(fault, fields)));
        }
        let set = PolicyField::TIMING.iter().filter_map(|&it| Some((it.name(), fields.get(it)?)));
        let lists = usize::from(do_not_retry.is_set()) + usize::from(retry_only.is_some());
        let mut map = serializer.serialize_map(Some(set.clone().count() + lists))?;
        for (name, value) in set {
            map.serialize_entry(name, &value)?;
        }
        if do_not_retry.is_set() {
            map.serialize_entry(
                if do_not_retry.replaces { REPLACE } else { ADD },
                &do_not_retry.list,
            )?;
        }
        match retry_only {
            Some(Some(names)) => map.serialize_entry(ONLY, &names.list)?,
            Some(None) => map.serialize_entry(ONLY, "off")?,
            None => {}
        }
        map.end()
    }
}

impl Serialize for options::Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Wait(time) | Self::TimeLimit(Some(time)) | Self::TimeCap(Some(time)) => {
                serializer.serialize_str(&duration::print(time))
            }
            Self::Factor(factor) => factor.serialize(serializer),
            Self::Count(Some(count)) => count.serialize(serializer),
            Self::Count(None) | Self::TimeLimit(None) | Self::TimeCap(None) | Self::Jitter(_) => {
                serializer.collect_str(self)
            }
        }
    }
}
