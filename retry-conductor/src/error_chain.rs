use std::error::Error;

pub(crate) type BoxError = Box<dyn Error + Send + Sync>;

/// Bounds the walk, since nothing stops a chain of sources from being a cycle.
const MOST_CAUSES: usize = 16;

/// An error and its causes on one line.
pub(crate) fn describe(error: &(dyn Error + 'static)) -> String {
    let mut text = error.to_string();
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    for cause in causes.take(MOST_CAUSES).map(ToString::to_string) {
        // Many errors repeat their source in their own message.
        if !text.ends_with(&cause) {
            text.extend([": ", &cause]);
        }
    }
    text
}
