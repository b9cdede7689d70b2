//! Reads a map of retry keys, and words its refusals.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Visitor};

use super::value::{Reading, Value, WithValue, quoted};
use crate::options::{Fault, Fields, PolicyField};

/// Something that a config file describes key by key.
pub(super) trait Section: Default {
    /// Each key in its usual spelling, with the field that it sets.
    fn keys() -> impl Iterator<Item = Key>;

    fn set(&mut self, key: Key, value: &Value) -> Reading<()>;

    fn fields(&self) -> Fields;
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key {
    pub(super) name: &'static str,
    pub(super) field: Option<PolicyField>,
}

pub(super) fn deserialize<'de, S: Section, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<S, D::Error> {
    SectionVisitor { selector: None, section: PhantomData }.deserialize(deserializer)
}

/// The key that `written` spells, in kebab, snake or camel case.
pub(super) fn find_key<S: Section>(written: &str) -> Option<Key> {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        let letters = key.trim().bytes().filter(|byte| !b"-_".contains(byte));
        letters.map(|byte| byte.to_ascii_lowercase())
    }
    S::keys().find(|key| letters(key.name).eq(letters(written)))
}

pub(super) struct SectionVisitor<'a, S> {
    /// The selector that the section stands under, for messages.
    selector: Option<&'a str>,
    section: PhantomData<S>,
}

#[cfg_attr(not(feature = "config"), expect(clippy::elidable_lifetime_names))]
impl<'a, S> SectionVisitor<'a, S> {
    #[cfg(feature = "config")]
    pub(super) fn under(selector: &'a str) -> Self {
        Self { selector: Some(selector), section: PhantomData }
    }

    fn locate(&self, problem: String) -> String {
        match self.selector {
            Some(selector) => format!("under {}: {problem}", quoted(selector)),
            None => problem,
        }
    }
}

impl<'de, S: Section> DeserializeSeed<'de> for SectionVisitor<'_, S> {
    type Value = S;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, S: Section> Visitor<'de> for SectionVisitor<'_, S> {
    type Value = S;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of retry settings")?;
        match self.selector {
            Some(key) if find_key::<S>(key).is_some() => {
                write!(f, ": {} is a setting, so put it under a selector", quoted(key))
            }
            Some(selector) => write!(f, " under {}", quoted(selector)),
            None => Ok(()),
        }
    }

    /// A section whose keys are all commented out.
    fn visit_unit<E: de::Error>(self) -> Result<S, E> {
        Ok(S::default())
    }

    fn visit_none<E: de::Error>(self) -> Result<S, E> {
        self.visit_unit()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<S, A::Error> {
        let mut section = S::default();
        let mut seen = Vec::new();
        loop {
            let accept = |written: Value| {
                let key = new_key::<S>(&written, &seen).map_err(|problem| self.locate(problem))?;
                Ok((key, written))
            };
            let Some((key, written)) = map.next_key_seed(WithValue { accept, in_list: false })?
            else {
                break;
            };
            seen.push(key);
            let accept = |value: Value| {
                let problem = set(&mut section, key, &value, &seen);
                problem.map_err(|problem| {
                    self.locate(format!("invalid value {value} for {written}: {problem}"))
                })
            };
            map.next_value_seed(WithValue { accept, in_list: false })?;
        }
        // What is left is a clash with a default.
        match section.fields().partial_fault() {
            Some(fault) => {
                Err(de::Error::custom(self.locate(explain::<S>(fault, &section.fields()))))
            }
            None => Ok(section),
        }
    }
}

fn new_key<S: Section>(written: &Value, seen: &[Key]) -> Result<Key, String> {
    let key = match written {
        Value::Text(text) => find_key::<S>(text),
        _ => None,
    };
    match key {
        Some(key) if seen.contains(&key) => Err(format!("the key {written} is given twice")),
        Some(key) => Ok(key),
        None => Err(format!("unknown key {written}: {}", advice::<S>(&written.to_string()))),
    }
}

fn advice<S: Section>(written: &str) -> String {
    let written = written.trim_matches('`').to_lowercase();
    let distance = |key: &Key| strsim::damerau_levenshtein(&written, key.name);
    let nearest = S::keys().min_by_key(distance).filter(|key| distance(key) <= key.name.len() / 3);
    let Some(Key { name, .. }) = nearest else {
        let known: Vec<_> = S::keys().map(|key| quoted(key.name)).collect();
        return format!("the keys are {}", known.join(", "));
    };
    if written.ends_with("_ms") || written.ends_with("_secs") {
        format!("write `{name}`, with the unit in its value")
    } else {
        format!("did you mean `{name}`?")
    }
}

/// Sets one key, and checks it against the keys read so far.
fn set<S: Section>(section: &mut S, key: Key, value: &Value, seen: &[Key]) -> Result<(), String> {
    if !value.is_unset() {
        section.set(key, value)?;
    }
    let mut fields = section.fields();
    for unread in S::keys().filter(|key| !seen.contains(key)).filter_map(|key| key.field) {
        fields.set(unread, None);
    }
    (fields.partial_fault()).map_or(Ok(()), |fault| Err(explain::<S>(fault, &fields)))
}

/// The broken rule, in the file's own keys.
pub(super) fn explain<S: Section>(fault: Fault, fields: &Fields) -> String {
    let mut rule = fault.rule.to_owned();
    for key in S::keys() {
        let Some(field) = key.field else { continue };
        let mut named = quoted(key.name);
        if fault.other.is_some() {
            named = format!("{named} ({})", fields.describe(field));
        }
        rule = rule.replace(&quoted(field.name()), &named);
    }
    rule
}
