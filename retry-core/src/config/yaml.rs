//! Reads whole YAML files, and the `retry:` section of one.

use std::fmt;

use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy, UserMessageFormatter};

use super::section::find_key;
use super::value::{Value, WithValue};
use crate::options::RetrySettings;

const MAXIMUM_BYTES: usize = 1 << 20;
const MAXIMUM_DEPTH: usize = 64;
/// The limits on a file with its aliases written out. An event is a scalar, or the start or the end
/// of a list or map.
const MAXIMUM_EVENTS: usize = 1_000_000;
const MAXIMUM_EXPANDED_MIB: usize = 64;

/// Why a YAML file was refused. It names the key, the value and the line, and
/// quotes nothing from the other sections, which may hold credentials.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct YamlError(pub(super) String);

impl RetrySettings {
    /// Reads the top-level `retry:` section of a YAML file, and ignores the others.
    ///
    /// # Errors
    ///
    /// If the section is missing or is not a valid policy, or if the file is not YAML, is larger
    /// than 1 MiB, nests deeper than 64 levels, or with its aliases written out has more than a
    /// million YAML events or 64 MiB of text.
    pub fn from_yaml(file: &str) -> Result<Self, YamlError> {
        let documents = documents::<File>(file)?;
        let sections: Vec<_> = documents.into_iter().filter_map(|it| it.0).collect();
        let problem = match sections[..] {
            [only] => return Ok(only),
            [] => "the file has no top-level `retry:` section",
            _ => "several documents in the file have a `retry:` section: keep one",
        };
        Err(YamlError(problem.to_owned()))
    }
}

/// Reads each document of a file that is within the limits.
pub(super) fn documents<T: DeserializeOwned>(file: &str) -> Result<Vec<T>, YamlError> {
    if file.len() > MAXIMUM_BYTES {
        let size = file.len();
        return Err(YamlError(format!("the file has {size} bytes, and the size limit is 1 MiB")));
    }
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAXIMUM_DEPTH,
            max_events: MAXIMUM_EVENTS,
            max_total_scalar_bytes: MAXIMUM_EXPANDED_MIB << 20,
            // The limits above stop an alias bomb. These would also refuse harmless files.
            enforce_alias_anchor_ratio: false,
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_merge_keys: usize::MAX,
            max_documents: usize::MAX,
        },
        with_snippet: false,
        strict_booleans: true,
        // Passed on, these are ignored in other sections and refused by key in ours.
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
    };
    let read = serde_saphyr::from_str_multiple_with_options::<T, Vec<_>>(file, options);
    read.map_err(|error| YamlError(describe(&error) + &invisible_cause(file)))
}

fn describe(error: &serde_saphyr::Error) -> String {
    let too_deep = format!("the file nests deeper than the limit of {MAXIMUM_DEPTH} levels");
    match behind_aliases(error) {
        serde_saphyr::Error::Budget { breach: BudgetBreach::Depth { .. }, location } => {
            format!("{too_deep} at line {}", location.line())
        }
        serde_saphyr::Error::Budget { .. }
        | serde_saphyr::Error::AliasReplayLimitExceeded { .. } => {
            format!(
                "with its aliases written out, the file passes the limit of {MAXIMUM_EVENTS} YAML \
                 events or {MAXIMUM_EXPANDED_MIB} MiB of text"
            )
        }
        // The scanner reads ahead through brackets, and may meet its own higher limit first.
        _ => (error.render_with_formatter(&UserMessageFormatter))
            .replace("recursion limit exceeded", &too_deep),
    }
}

/// An error met in the value of an alias comes wrapped, once for each alias.
fn behind_aliases(mut error: &serde_saphyr::Error) -> &serde_saphyr::Error {
    while let serde_saphyr::Error::AliasError { error: inner, .. } = error {
        error = inner;
    }
    error
}

/// Text pasted from a web page often has a character that looks like a space and is not one.
fn invisible_cause(file: &str) -> String {
    let line = file.lines().position(|line| line.contains('\u{a0}'));
    line.map_or(String::new(), |at| {
        format!("; line {} has a no-break space, which is not a space in YAML", at + 1)
    })
}

struct File(Option<RetrySettings>);

impl<'de> Deserialize<'de> for File {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(None))
    }
}

impl<'de> Visitor<'de> for File {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map with a `retry:` section")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        let mut section: Option<Option<RetrySettings>> = None;
        loop {
            let accept = |key: Value| match &key {
                Value::Text(name) if name.eq_ignore_ascii_case("retry") => match section {
                    Some(_) => Err(format!("the section {key} is given twice")),
                    None => Ok(true),
                },
                Value::Text(name)
                    if section == Some(None) && find_key::<RetrySettings>(name).is_some() =>
                {
                    Err(format!("{key} is outside the empty `retry:` section: indent it"))
                }
                _ => Ok(false),
            };
            match map.next_key_seed(WithValue { accept, in_list: false })? {
                Some(true) => section = Some(map.next_value()?),
                Some(false) => _ = map.next_value::<IgnoredAny>()?,
                None => return Ok(Self(section.map(Option::unwrap_or_default))),
            }
        }
    }
}
