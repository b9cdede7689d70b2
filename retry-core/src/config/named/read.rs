//! Reads a [`RetryConfig`] from a file.

use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::retry_config::RetryConfig;
use super::selection::{BudgetKind, Selection, Selections};
use crate::config::section::{Key, Section, SectionVisitor};
use crate::config::value::{Reading, Value, WithValue};
#[cfg(feature = "yaml")]
use crate::config::yaml::{self, YamlError};
use crate::options::{Fields, PolicyField, RetryOptionsBuilder};

const MOST_SELECTORS: usize = 10_000;
const BUDGET: Key = Key { name: PolicyField::Budget.name(), field: None };

impl Section for Selection {
    fn keys() -> impl Iterator<Item = Key> {
        RetryOptionsBuilder::keys().chain([BUDGET])
    }

    fn set(&mut self, key: Key, value: &Value) -> Reading<()> {
        if key != BUDGET {
            self.values.set(key, value)?;
            self.values.do_not_retry.replaces = false;
            return Ok(());
        }
        match value.boolean() {
            _ if value.is_one_of(&["breaker"]) => self.budget = Some(BudgetKind::Breaker),
            // A number here is more likely a count of tokens than a switch.
            Ok(true) if value.count().is_err() => self.budget = Some(BudgetKind::Plain),
            Ok(false) if value.count().is_err() => self.values.budget = Some(None),
            _ => return Err("expected `on`, `breaker` or `off`"),
        }
        Ok(())
    }

    fn fields(&self) -> Fields {
        self.values.fields
    }
}

/// Reads a map of at most 10,000 selectors, each with the keys of [`RetryOptions`](crate::RetryOptions)
/// and `budget`. Whether it fits the program is for [`check`](Self::check) to say.
impl<'de> Deserialize<'de> for RetryConfig {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ConfigVisitor)
    }
}

struct ConfigVisitor;

impl<'de> Visitor<'de> for ConfigVisitor {
    type Value = RetryConfig;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from selectors to retry settings")
    }

    /// A file whose lines are all commented out.
    fn visit_unit<E: de::Error>(self) -> Result<RetryConfig, E> {
        Ok(RetryConfig::new())
    }

    fn visit_none<E: de::Error>(self) -> Result<RetryConfig, E> {
        self.visit_unit()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<RetryConfig, A::Error> {
        let mut selections = Selections::new();
        loop {
            let accept = |written: Value| new_selector(&written, &selections);
            let Some(selector) = map.next_key_seed(WithValue { accept, in_list: false })? else {
                return Ok(RetryConfig(selections));
            };
            let selection = map.next_value_seed(SectionVisitor::under(&selector))?;
            selections.insert(selector, selection);
        }
    }
}

fn new_selector(written: &Value, earlier: &Selections) -> Result<String, String> {
    let selector = if let Value::Text(text) = written { text.trim() } else { "" };
    if selector.is_empty() {
        Err(format!("{written} is no selector: write `*`, or the start of a function's name"))
    } else if earlier.contains_key(selector) {
        Err(format!("the selector {written} is given twice"))
    } else if earlier.len() == MOST_SELECTORS {
        Err(format!("the config passes the limit of {MOST_SELECTORS} selectors"))
    } else {
        Ok(selector.to_owned())
    }
}

#[cfg(feature = "yaml")]
impl RetryConfig {
    /// Reads a YAML file that is one map of selectors. A file with none sets nothing.
    ///
    /// # Errors
    ///
    /// Names the selector, the key and the line of a bad setting. The limits on size and nesting
    /// are those of [`RetrySettings::from_yaml`](crate::RetrySettings::from_yaml).
    pub fn from_yaml(file: &str) -> Result<Self, YamlError> {
        let mut documents = yaml::documents::<Self>(file).map_err(|YamlError(problem)| {
            let is_bare = |line: &str| line.split(':').next().is_some_and(|it| it.trim() == "*");
            let hint = "; YAML reads a bare `*` as an alias, so write it in quotes";
            YamlError(problem + if file.lines().any(is_bare) { hint } else { "" })
        })?;
        documents.retain(|config| !config.0.is_empty());
        if documents.len() > 1 {
            return Err(YamlError("several documents in the file have selectors: keep one".into()));
        }
        Ok(documents.pop().unwrap_or_default())
    }
}
