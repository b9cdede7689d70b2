//! Classifies an error: its own flags first, then the lists, then the user's filter.

use super::operation::{Ask, Question, no_answer};
use crate::annotation::{Annotation, Entry};
use crate::failure::{ByFailure, Inspect, View};
use crate::policy::Layers;
use crate::{ApplicationFailure, FailureClass};

#[inline(always)]
pub(super) fn classify<T, E, I: Inspect<E>>(
    error: &E,
    layers: Layers<'_>,
    ask: Ask<'_, T, E>,
) -> FailureClass {
    let class = I::view(error).class();
    if class.is_final() {
        return class;
    }
    let has_lists = !layers.annotation.entries.is_empty() || layers.has_options();
    if has_lists
        && is_listed(&I::view(error), layers, &mut |position| {
            ask(Question::Listed(position, error)).is_some()
        })
    {
        return FailureClass::NonRetryable;
    }
    if !layers.annotation.has(Annotation::RETRY_IF) {
        return class;
    }
    (ask(Question::Filter(error)).filter(|&it| it != FailureClass::Retryable)).unwrap_or(class)
}

#[cold]
pub(super) fn classify_response(failure: &ApplicationFailure, layers: Layers<'_>) -> FailureClass {
    classify::<(), _, ByFailure>(failure, layers, &mut no_answer)
}

fn is_listed(error: &View<'_>, layers: Layers<'_>, matches: &mut dyn FnMut(usize) -> bool) -> bool {
    for layer in layers.downwards() {
        if layer.names.list.iter().any(|name| error.is_named(name)) {
            return true;
        }
        if layer.names.replaces {
            return false;
        }
    }
    let mut entries = layers.annotation.entries.iter().enumerate();
    entries.any(|(position, entry)| match entry {
        Entry::Name(name) => error.is_named(name),
        Entry::Variant(..) | Entry::Pattern(_) => matches(position),
    })
}
