use std::fmt::Display;

/// A setting of a [`Client`](crate::Client), a [`Runner`](crate::Runner) or a
/// [`Worker`](crate::Worker) that cannot work.
#[derive(Debug, thiserror::Error)]
#[error("invalid {setting}: {problem}")]
pub struct InvalidSetting {
    setting: String,
    problem: String,
}

impl InvalidSetting {
    pub(crate) fn new(setting: impl Display, problem: impl Display) -> Self {
        Self { setting: setting.to_string(), problem: problem.to_string() }
    }
}
