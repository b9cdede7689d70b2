use method_retry::ApplicationFailure;
use serde::de::DeserializeOwned;

use super::TaskError;
use crate::Task;

/// serde's messages that quote the value at fault and end with what was expected.
const QUOTING_MESSAGES: [&str; 5] =
    ["invalid type", "invalid value", "invalid length", "unknown variant", "unknown field"];

impl Task {
    /// The input as a serde type.
    ///
    /// # Errors
    ///
    /// A non-retryable one if it does not fit. It names the field and what was expected there, but
    /// not the value, which may be a secret.
    pub fn input<T: DeserializeOwned>(&self) -> Result<T, TaskError> {
        serde_path_to_error::deserialize(&self.input_data).map_err(|error| {
            let problem = without_values(&error.inner().to_string());
            let message = format!("the input does not fit at `{}`: {problem}", error.path());
            ApplicationFailure::non_retryable("InvalidInput", message).into()
        })
    }
}

fn without_values(message: &str) -> String {
    if message.starts_with("missing field") {
        return message.to_owned();
    }
    let kind = QUOTING_MESSAGES.iter().find(|kind| message.starts_with(**kind));
    match (kind, message.rsplit_once(", expected ")) {
        (Some(kind), Some((_, expected))) => format!("{kind}, expected {expected}"),
        // A type's own message could quote anything.
        _ => "the value was refused".to_owned(),
    }
}
