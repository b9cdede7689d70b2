//! One value of a config file, whatever type its format gave it.

use std::fmt;
use std::time::Duration;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::duration;
use crate::options::Jitter;

/// What is wrong with a value.
pub(super) type Reading<T> = Result<T, &'static str>;

/// Numbers and booleans are held as text, so that quoting them changes nothing.
pub(super) enum Value {
    Null,
    Text(String),
    Bool(bool),
    List(Vec<Value>),
    Map,
}

impl Value {
    fn text(&self) -> &str {
        match self {
            Self::Text(text) => text.trim(),
            Self::Bool(true) => "true",
            Self::Bool(false) => "false",
            Self::Null | Self::List(_) | Self::Map => "",
        }
    }

    /// Null, or blank as an empty environment variable is.
    pub(super) fn is_unset(&self) -> bool {
        matches!(self, Self::Null | Self::Text(_)) && self.text().is_empty()
    }

    pub(super) fn is_one_of(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text().eq_ignore_ascii_case(word))
    }

    pub(super) fn duration(&self) -> Reading<Duration> {
        match self.text().parse::<f64>() {
            Ok(0.0) => Ok(Duration::ZERO),
            Ok(number) if !number.is_finite() => Err("a duration must be finite"),
            Ok(number) if number < 0.0 => Err(duration::NEGATIVE),
            Ok(_) => Err(duration::NO_UNIT),
            Err(_) => duration::parse(self.text()),
        }
    }

    pub(super) fn factor(&self) -> Reading<f64> {
        (self.text().parse())
            .map_err(|_| "expected a finite number of at least 1, such as 2 or 1.5")
    }

    pub(super) fn count(&self) -> Reading<u32> {
        let text = self.text();
        let whole = text.strip_suffix(".0").unwrap_or(text);
        whole.parse().map_err(|_| "expected a whole number, not negative and at most 4294967295")
    }

    pub(super) fn boolean(&self) -> Reading<bool> {
        if self.is_one_of(&["true", "yes", "on", "1"]) {
            Ok(true)
        } else if self.is_one_of(&["false", "no", "off", "0"]) {
            Ok(false)
        } else {
            Err("expected `true` or `false`")
        }
    }

    pub(super) fn jitter(&self) -> Reading<Jitter> {
        match self.boolean() {
            _ if self.is_one_of(&["equal"]) => Ok(Jitter::Equal),
            _ if self.is_one_of(&["full"]) => Ok(Jitter::Full),
            _ if self.is_one_of(&["none"]) => Ok(Jitter::None),
            // A number here is more likely a share of the wait than a switch.
            Ok(true) if !self.is_one_of(&["1"]) => Ok(Jitter::Full),
            Ok(false) => Ok(Jitter::None),
            _ => Err("expected `none`, `full` or `equal`"),
        }
    }

    /// `None` where the value switches a limit off. YAML reads a bare `off` as false.
    pub(super) fn limit<T>(&self, read: fn(&Self) -> Reading<T>) -> Reading<Option<T>> {
        if self.is_one_of(&["off", "none", "unlimited"]) || matches!(self, Self::Bool(false)) {
            Ok(None)
        } else {
            read(self).map(Some)
        }
    }

    /// A list, or the comma-separated text of an environment variable.
    pub(super) fn names(&self) -> Reading<Vec<&str>> {
        const EXPECTED: &str =
            "expected a list of failure types, each as text: quote any that is not";
        match self {
            Self::Text(text) => {
                let names = text.split(',').map(str::trim).filter(|it| !it.is_empty());
                // Only `[]` says that a list is empty on purpose.
                Some(names.collect::<Vec<_>>()).filter(|it| !it.is_empty()).ok_or(EXPECTED)
            }
            Self::List(items) => (items.iter())
                .map(|item| match item {
                    Self::Text(name) => Ok(&**name),
                    _ => Err(EXPECTED),
                })
                .collect(),
            _ => Err(EXPECTED),
        }
    }
}

/// Quoted and cut short, for an error message.
pub(super) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    let more = if start.len() < text.len() { "…" } else { "" };
    format!("`{}{more}`", start.escape_debug())
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::List(_) => f.write_str("(a list)"),
            Self::Map => f.write_str("(a map)"),
            _ => f.write_str(&quoted(self.text())),
        }
    }
}

/// Reads a value and passes it on at once, while the format still knows its line.
pub(super) struct WithValue<F> {
    pub(super) accept: F,
    pub(super) in_list: bool,
}

impl<'de, T, F: FnOnce(Value) -> Result<T, String>> DeserializeSeed<'de> for WithValue<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit {
    ($($method:ident($($name:ident: $type:ty)?) => $value:expr,)*) => {$(
        fn $method<E: de::Error>(self $(, $name: $type)?) -> Result<T, E> {
            (self.accept)($value).map_err(E::custom)
        }
    )*};
}

impl<'de, T, F: FnOnce(Value) -> Result<T, String>> Visitor<'de> for WithValue<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the value of a retry setting")
    }

    visit! {
        visit_unit() => Value::Null,
        visit_none() => Value::Null,
        visit_bool(value: bool) => Value::Bool(value),
        visit_str(value: &str) => Value::Text(value.to_owned()),
        visit_i64(value: i64) => Value::Text(value.to_string()),
        visit_u64(value: u64) => Value::Text(value.to_string()),
        visit_i128(value: i128) => Value::Text(value.to_string()),
        visit_u128(value: u128) => Value::Text(value.to_string()),
        visit_f64(value: f64) => Value::Text(format!("{value:?}")),
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<T, A::Error> {
        let mut items = Vec::new();
        if self.in_list {
            while seq.next_element::<de::IgnoredAny>()?.is_some() {}
        } else {
            let accept: fn(Value) -> Result<Value, String> = Ok;
            while let Some(item) = seq.next_element_seed(WithValue { accept, in_list: true })? {
                items.push(item);
            }
        }
        (self.accept)(Value::List(items)).map_err(de::Error::custom)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        de::IgnoredAny.visit_map(map)?;
        (self.accept)(Value::Map).map_err(de::Error::custom)
    }
}
