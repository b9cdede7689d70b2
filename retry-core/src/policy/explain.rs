//! How a policy describes itself.

use std::fmt;

use super::list::ListedPattern;
use super::merged::RetryPolicy;
use crate::options::{PolicyField, PolicyLayer};

impl RetryPolicy {
    /// The highest layer that set the field of this name, or `None` if there is no such field.
    #[must_use]
    pub fn set_by(&self, field: &str) -> Option<PolicyLayer> {
        let field = PolicyField::ALL.iter().find(|it| it.name() == field)?;
        Some(self.layer_of(*field))
    }

    /// The value of a field as people read it, or `None` if it is not worth a row.
    fn describe(&self, field: PolicyField) -> Option<String> {
        let list = |patterns: &[ListedPattern], names: &[String]| {
            let patterns = patterns.iter().map(|it| it.source().to_owned());
            let names = names.iter().map(|name| format!("{name:?}"));
            format!("[{}]", patterns.chain(names).collect::<Vec<_>>().join(", "))
        };
        Some(match field {
            PolicyField::DoNotRetry => list(self.do_not_retry_patterns(), self.do_not_retry()),
            PolicyField::RetryOnly => list(self.retry_only_patterns(), self.retry_only()?),
            PolicyField::Budget => match (self.budget(), self.layer_of(field)) {
                (Some(budget), _) => format!("{budget:?}"),
                (None, PolicyLayer::Default) => return None,
                // Only a call has the value of the attribute's `budget`.
                (None, PolicyLayer::Annotation) => "given".to_owned(),
                (None, _) => "off".to_owned(),
            },
            _ if PolicyField::TIMING.contains(&field) => self.fields.describe(field),
            _ => return None,
        })
    }
}

impl fmt::Display for RetryPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        for &field in PolicyField::ALL {
            if let Some(value) = self.describe(field) {
                let (name, layer) = (field.name(), self.sources().origin(field));
                write!(f, "{separator}{name:<27} {value:<10} ({layer})")?;
                separator = "\n";
            }
        }
        Ok(())
    }
}
