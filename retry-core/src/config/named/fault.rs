//! Why a config was refused.

use std::fmt;

use crate::config::value::quoted;
use crate::policy::InvalidOptions;

/// A config does not fit the program. It displays every fault, one to a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct InvalidConfig(pub(super) Vec<ConfigFault>);

/// One reason for an [`InvalidConfig`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConfigFault {
    /// A selector matches no function.
    NoMatch {
        /// The selector.
        selector: String,
        /// The most similar one that would match.
        nearest: Option<String>,
    },
    /// A function's merge breaks a rule, or has a timeout that the function cannot report.
    InvalidMerge(InvalidOptions),
    /// A list has a name that no function of its selector can fail with.
    UnknownFailure {
        /// The selector.
        selector: String,
        /// The name in its list.
        name: String,
        /// The most similar failure type of those functions.
        nearest: Option<String>,
    },
}

impl InvalidConfig {
    /// Every fault. There is at least one.
    #[must_use]
    pub fn faults(&self) -> &[ConfigFault] {
        &self.0
    }
}

impl fmt::Display for InvalidConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the retry config does not fit this program:")?;
        self.0.iter().try_for_each(|fault| write!(f, "\n- {fault}"))
    }
}

impl fmt::Display for ConfigFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nearest = match self {
            Self::InvalidMerge(invalid) => return invalid.fmt(f),
            Self::NoMatch { selector, nearest } => {
                write!(f, "`{}` matches no function", selector.escape_debug())?;
                nearest
            }
            Self::UnknownFailure { selector, name, nearest } => {
                write!(f, "no function under `{selector}` has the failure type {}", quoted(name))?;
                nearest
            }
        };
        nearest.iter().try_for_each(|nearest| write!(f, ": did you mean `{nearest}`?"))
    }
}
