//! Environment variables, read as people type them.

use std::env;
use std::ffi::OsString;
use std::fmt::Display;
use std::time::Duration;

use crate::InvalidSetting;

/// A variable that is set and not blank. Its errors never quote the value, which may be a secret.
pub(crate) struct Variable {
    /// The name as it was spelled.
    pub(crate) name: String,
    /// The value, without the spaces or quotes around it.
    pub(crate) text: String,
}

/// The unit in which a variable gives a time.
#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Milliseconds,
    Seconds,
    Minutes,
}

/// The first of these variables that is set, in any case and with any punctuation for `_`.
pub(crate) fn find(names: &[impl AsRef<str>]) -> Result<Option<Variable>, InvalidSetting> {
    for name in names {
        let wanted = canonical(name.as_ref());
        let mut found: Option<Variable> = None;
        for (name, value) in env::vars_os() {
            let name = name.to_string_lossy();
            if canonical(&name) == wanted
                && let Some(variable) = Variable::new(&name, value)?
            {
                if let Some(other) = found.filter(|other| other.text != variable.text) {
                    return Err(variable.invalid(format_args!("{} has another value", other.name)));
                }
                found = Some(variable);
            }
        }
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

/// The first of these variables that is set under exactly that name.
pub(crate) fn find_exact(names: &[&str]) -> Result<Option<Variable>, InvalidSetting> {
    names.iter().find_map(|name| Variable::new(name, env::var_os(name)?).transpose()).transpose()
}

fn canonical(name: &str) -> String {
    name.trim().to_uppercase().replace(|character: char| !character.is_alphanumeric(), "_")
}

impl Variable {
    fn new(name: &str, value: OsString) -> Result<Option<Self>, InvalidSetting> {
        let value =
            value.into_string().map_err(|_| InvalidSetting::new(name, "it is not UTF-8"))?;
        let text = value.trim();
        // Docker's `--env-file` keeps the quotes that a shell would remove.
        let unquoted = ['"', '\''].iter().find_map(|&q| text.strip_prefix(q)?.strip_suffix(q));
        let text = unquoted.unwrap_or(text).trim();
        Ok((!text.is_empty()).then(|| Self { name: name.to_owned(), text: text.to_owned() }))
    }

    pub(crate) fn invalid(&self, problem: impl Display) -> InvalidSetting {
        InvalidSetting::new(&self.name, problem)
    }

    pub(crate) fn count(&self) -> Result<usize, InvalidSetting> {
        self.text.parse().map_err(|_| self.invalid("write a whole number, such as 16"))
    }

    pub(crate) fn flag(&self) -> Result<bool, InvalidSetting> {
        match &*self.text.to_lowercase() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => Err(self.invalid("write true or false")),
        }
    }

    pub(crate) fn duration(&self, unit: Unit) -> Result<Duration, InvalidSetting> {
        let (unit, seconds) = match unit {
            Unit::Milliseconds => ("milliseconds", 0.001),
            Unit::Seconds => ("seconds", 1.0),
            Unit::Minutes => ("minutes", 60.0),
        };
        // In much of the world `1.000` is a thousand.
        let may_be_thousands = self
            .text
            .split_once('.')
            .is_some_and(|(whole, fraction)| !matches!(whole, "" | "0") && fraction.len() == 3);
        let number = self.text.parse::<f64>().ok().filter(|_| !may_be_thousands);
        number.and_then(|number| Duration::try_from_secs_f64(number * seconds).ok()).ok_or_else(
            || {
                self.invalid(format_args!(
                    "write a number of {unit}, with no unit and no thousands separator"
                ))
            },
        )
    }

    /// The contents of the file that the variable names.
    pub(crate) fn file(&self) -> Result<Vec<u8>, InvalidSetting> {
        std::fs::read(&self.text)
            .map_err(|error| self.invalid(format_args!("cannot read the file: {error}")))
    }
}
