//! Without the feature `anyhow`, generic code cannot look inside an `anyhow::Error`.

use std::any::type_name;

use super::definition::Failure;

const ADVICE: &str = "enable method-retry's feature `anyhow` to classify an `anyhow::Error`";

/// Stands for an error that may hold a veto.
struct Unseen;

impl Failure for Unseen {
    fn failure_type(&self) -> &str {
        ADVICE
    }

    fn is_non_retryable(&self) -> bool {
        true
    }
}

/// Refuses to retry an `E` that is or holds an `anyhow::Error`. A debug build panics, to say why.
pub(super) fn refusal<'a, E>() -> Option<&'a dyn Failure> {
    let is_anyhow = type_name::<E>().split(['<', '>', '&']).any(|it| it == "anyhow::Error");
    debug_assert!(!is_anyhow, "{ADVICE}");
    is_anyhow.then_some(&Unseen)
}
