//! The error of a merge that breaks a rule.

use std::fmt;

use crate::failure::{Carrier, Facts, Failure, Severity, View, plain_error, register};
use crate::options::{Origin, PolicyLayer};

register!(error_or_context: InvalidOptions);

static CARRIER: Carrier = Carrier::new("InvalidOptions", None, Severity::InvalidOptions);

/// The merged options break a rule. The message names the field, its value and the layer that
/// set it.
///
/// ```
/// let invalid = method_retry::RetryOptions::builder().validate_build_with_defaults().unwrap_err();
/// assert_eq!((invalid.field(), invalid.value()), ("initial_interval", "unset"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidOptions(Box<Report>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Report {
    rule: &'static str,
    setting: Setting,
    other: Option<Setting>,
    method: Option<&'static str>,
}

/// A field, its value in effect and the layer that set it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Setting {
    pub(crate) field: &'static str,
    pub(crate) value: String,
    pub(crate) layer: PolicyLayer,
    pub(crate) selector: Option<Box<str>>,
}

impl InvalidOptions {
    pub(crate) fn new(rule: &'static str, setting: Setting, other: Option<Setting>) -> Self {
        Self(Box::new(Report { rule, setting, other, method: None }))
    }

    pub(crate) fn in_method(mut self, method: &'static str) -> Self {
        self.0.method = Some(method);
        self
    }

    /// The name of the function, where the error does not come from a call of it.
    #[must_use]
    pub fn function(&self) -> Option<&'static str> {
        self.0.method
    }

    /// The name of the field at fault.
    #[must_use]
    pub fn field(&self) -> &'static str {
        self.0.setting.field
    }

    /// That field's value, as text.
    #[must_use]
    pub fn value(&self) -> &str {
        &self.0.setting.value
    }

    /// The layer that set that value.
    #[must_use]
    pub fn layer(&self) -> PolicyLayer {
        self.0.setting.layer
    }
}

impl Failure for InvalidOptions {
    fn failure_type(&self) -> &'static str {
        "InvalidOptions"
    }

    fn is_non_retryable(&self) -> bool {
        true
    }

    plain_error!();

    fn __facts(&self) -> Facts<'_> {
        Facts::holding(View::of_failure(&CARRIER))
    }
}

impl std::error::Error for InvalidOptions {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&CARRIER)
    }
}

impl fmt::Display for InvalidOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = &self.0;
        f.write_str("invalid retry options")?;
        if let Some(method) = report.method {
            write!(f, " for `{method}`")?;
        }
        write!(f, ": {}", report.setting)?;
        if let Some(other) = &report.other {
            write!(f, " and {other}")?;
        }
        write!(f, "; {}", report.rule)
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = Origin { layer: self.layer, selector: self.selector.as_deref() };
        write!(f, "{} is {} ({origin})", self.field, self.value)
    }
}
