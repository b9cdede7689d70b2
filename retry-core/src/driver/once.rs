//! A single attempt, for an engine that does the retrying itself.

use std::borrow::Cow;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::operation::Operation;
use super::redact::redact;
use crate::error::Aborted;
use crate::failure::{Chain, Failure, FailureClass, OwnedName, View, causes};
use crate::options::{Entry, Keys};
use crate::policy::{List, ListedPattern};
use crate::scope::Deadline;
use crate::session::{Attempt, Filters, Hooks, WithError, entry_matches};

/// The failure of [one attempt](crate::Retry::once), with all that an engine needs to record it.
///
/// The URLs in its text have no user, password, query or fragment.
///
/// ```
/// use method_retry::{ApplicationFailure, AttemptError, FailureClass};
///
/// let error = ApplicationFailure::non_retryable("Denied", "by https://example.com/pay?key=s3cret");
/// let failed = AttemptError::describe(&error);
/// assert_eq!(failed.class, FailureClass::NonRetryable);
/// assert_eq!(failed.message.unwrap(), "Denied: by https://example.com/pay");
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct AttemptError<E> {
    /// What the body returned.
    pub error: E,
    /// The verdict of the flags and of the annotation. It leaves out the names and whole variants
    /// in `do_not_retry`, because an override may replace them. Test the engine's own list with
    /// [`is_named`](Self::is_named).
    pub class: FailureClass,
    /// The error's failure type, or else the path of its type, unless even that is erased.
    pub failure_type: Option<String>,
    /// The failure types of its causes.
    pub nested_types: Vec<String>,
    /// The error's text, if its type is known to have any.
    pub message: Option<String>,
    /// The text of each of its causes, outermost first.
    pub causes: Vec<String>,
    /// The error's [details](crate::Failure::details).
    pub details: Option<String>,
    names: Vec<OwnedName>,
    /// The failure type of each whole variant in `do_not_retry`, and whether that pattern matched.
    variants: Vec<(&'static str, bool)>,
}

impl AttemptError<()> {
    /// Describes a failure that no annotation applies to.
    pub fn describe(failure: &(impl Failure + ?Sized)) -> Self {
        let chain = Chain::of_failure(failure);
        let mut described = Self::new(&chain, chain.flags().class(), failure.as_error());
        described.message.get_or_insert_with(|| failure.failure_type().to_owned());
        described
    }

    fn new(chain: &Chain<'_>, class: FailureClass, text: Option<&dyn std::error::Error>) -> Self {
        let (failure_type, names) = (chain.name(), chain.owned_names());
        let mut nested_types: Vec<_> = names.iter().filter_map(|it| it.name.clone()).collect();
        nested_types.retain(|name| Some(&**name) != failure_type);
        nested_types.dedup();
        Self {
            error: (),
            class,
            failure_type: failure_type.map(str::to_owned),
            nested_types,
            message: text.map(|error| redact(&error.to_string())),
            causes: text.into_iter().flat_map(causes).map(|it| redact(&it.to_string())).collect(),
            details: chain.details().map(str::to_owned),
            names,
            variants: Vec::new(),
        }
    }

    fn with_error<E>(self, error: E) -> AttemptError<E> {
        let Self {
            class,
            failure_type,
            nested_types,
            message,
            causes,
            details,
            names,
            variants,
            ..
        } = self;
        AttemptError {
            error,
            class,
            failure_type,
            nested_types,
            message,
            causes,
            details,
            names,
            variants,
        }
    }
}

impl<E> AttemptError<E> {
    /// Whether `name`, in the engine's list of failure types not to retry, matches this failure.
    /// A name that [stands for a pattern](ListedPattern::failure_type) matches as the pattern does.
    #[must_use]
    pub fn is_named(&self, name: &str) -> bool {
        let mut patterns = self.variants.iter().filter(|(variant, _)| *variant == name).peekable();
        match patterns.peek() {
            Some(_) => patterns.any(|&(_, matched)| matched),
            None => self.names.iter().any(|it| it.matches(name)),
        }
    }
}

pub(super) fn poll_once<O: Operation<Started = F>, F: Future<Output = O::Finished>>(
    (operation, mut running): (&mut O, Pin<&mut Option<F>>),
    cx: &mut Context<'_>,
    attempt: Attempt,
) -> Poll<Result<O::Ok, AttemptError<O::Error>>> {
    let _deadline = attempt.deadline.map(Deadline::enter);
    if running.is_none() {
        running.set(Some(operation.start(attempt)));
    }
    let running = running.as_pin_mut().expect("an attempt was just started");
    let result = operation.finish(ready!(running.poll(cx)));
    Poll::Ready(result.map_err(|error| {
        let (keys, hooks) = (O::ANNOTATION.keys, operation.hooks());
        let view = (hooks.inspector().view)(&error);
        let chain = Chain::new(view);
        let hooks = &mut WithError { hooks, error: Some(&error) };
        let class = filters::<O>(keys).classify(hooks, attempt.number, &chain, Some(&chain));
        let mut described = AttemptError::new(&chain, class, view.printable());
        described.variants = match_variants::<O>(keys, hooks, Some(&chain));
        described.with_error(error)
    }))
}

/// The failure that attempt `number` would be if it were cut.
pub(super) fn describe_cut<O: Operation>(operation: &mut O, number: u32) -> AttemptError<()> {
    let (keys, hooks) = (O::ANNOTATION.keys, operation.hooks());
    let cut = Aborted::cut(number, None);
    let converted = hooks.convert(&cut);
    let named = Chain::new(View::of_failure(&cut));
    let chain = converted.as_ref().map(hooks.inspector().view).map(Chain::new);
    let hooks = &mut WithError { hooks, error: converted.as_ref() };
    let class = match filters::<O>(keys).classify(hooks, number, &named, chain.as_ref()) {
        FailureClass::Retryable => FailureClass::TimedOut,
        class => class,
    };
    let mut described = AttemptError::new(&named, class, Some(&cut));
    described.variants = match_variants::<O>(keys, hooks, chain.as_ref());
    described
}

/// The failure type that an engine's list has for this entry, if it has one.
fn engine_name<O: Operation>(entry: &Entry) -> Option<&'static str> {
    entry.name().or_else(|| ListedPattern::new(entry, O::VARIANT_NAME)?.failure_type())
}

/// The annotation's filters, without the entries that are left to the engine.
fn filters<O: Operation>(keys: &'static Keys) -> Filters<'static> {
    let nameless = keys.do_not_retry.iter().filter(|entry| engine_name::<O>(entry).is_none());
    Filters {
        do_not_retry: List::of_entries(Cow::Owned(nameless.copied().collect())),
        retry_only: keys.retry_only.map(|entries| List::of_entries(entries.into())),
        has_retry_if: keys.retry_if,
    }
}

fn match_variants<O: Operation>(
    keys: &'static Keys,
    hooks: &mut WithError<'_, O::Error>,
    chain: Option<&Chain<'_>>,
) -> Vec<(&'static str, bool)> {
    let is_also_a_name = |name| keys.do_not_retry.iter().any(|entry| entry.name() == Some(name));
    let variants = keys.do_not_retry.iter().filter_map(|entry| {
        let name = engine_name::<O>(entry).filter(|&name| !is_also_a_name(name))?;
        Some((name, chain.is_some_and(|chain| entry_matches(entry, hooks, chain))))
    });
    variants.collect()
}
