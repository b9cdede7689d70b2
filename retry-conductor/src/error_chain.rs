use std::error::Error;

use method_retry::AttemptError;

pub(crate) type BoxError = Box<dyn Error + Send + Sync>;

/// An error and its causes on one line, with no credentials in its URLs.
pub(crate) fn describe(error: &(dyn Error + 'static)) -> String {
    let AttemptError { message, causes, .. } = AttemptError::describe(error);
    let mut text = message.unwrap_or_default();
    for cause in causes {
        // Many errors repeat their source in their own message.
        if !text.ends_with(&cause) {
            text.extend([": ", &cause]);
        }
    }
    text
}
