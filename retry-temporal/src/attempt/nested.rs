//! The failures inside an erased error.

use std::any::Any;
use std::error::Error;
use std::io;
use std::iter::successors;

use method_retry::{Failure, find_failure};

use super::report::MOST_CAUSES;

/// The failure types beneath the outermost one. In process a listed name matches any of them, but
/// the server looks only at the outermost.
pub(super) fn nested_types(error: &dyn Any) -> Vec<String> {
    let outermost = erased(error).and_then(find_failure);
    let failures = successors(outermost, |&failure| find_failure(cause_of(failure)?));
    let nested = failures.skip(1).take(MOST_CAUSES);
    nested.map(|it| it.failure_type().to_owned()).collect()
}

fn erased(error: &dyn Any) -> Option<&(dyn Error + 'static)> {
    if let Some(error) = error.downcast_ref::<anyhow::Error>() {
        Some(&**error)
    } else if let Some(error) = error.downcast_ref::<Box<dyn Error + Send + Sync>>() {
        Some(&**error)
    } else {
        Some(&**error.downcast_ref::<Box<dyn Error>>()?)
    }
}

fn cause_of(failure: &dyn Failure) -> Option<&(dyn Error + 'static)> {
    let error = failure.as_error()?;
    match error.downcast_ref::<io::Error>() {
        // Its `source()` skips the error that it wraps.
        Some(io) => Some(io.get_ref()?),
        None => error.source(),
    }
}
