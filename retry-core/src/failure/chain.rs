//! An error and all its causes, whatever holds them.

use std::error::Error;
use std::iter;

use super::boxed_report;
use super::carrier::Carrier;
use super::class::{FailureClass, Flags, Severity};
use super::definition::{Facts, Failure, View};
use super::path::{OwnedName, TypePath, without_generics};
use super::registry::{Holder, Registration};

/// Ends the search of an error that is its own source.
const MOST_LINKS: usize = 1024;

/// An error and its causes, outermost first.
pub struct Chain<'a> {
    first: Link<'a>,
    causes: Vec<Link<'a>>,
}

/// One error of a chain.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    view: View<'a>,
    facts: Facts<'a>,
    /// Some error further out [hides its causes](Failure::hides_causes).
    hidden: bool,
}

impl<'a> Chain<'a> {
    pub(crate) fn new(view: View<'a>) -> Self {
        Self::from_link(&Link::new(view, false))
    }

    pub(crate) fn of_failure(failure: &'a (impl Failure + ?Sized)) -> Self {
        Self::from_link(&Link::of_failure(failure))
    }

    fn from_link(first: &Link<'a>) -> Self {
        let mut causes = Vec::new();
        add_causes(&mut causes, first);
        Self { first: *first, causes }
    }

    /// The links that lists and patterns can match.
    pub fn links(&self) -> impl Iterator<Item = &Link<'a>> {
        iter::once(&self.first).chain(&self.causes).filter(|link| !link.hidden)
    }

    /// The firmest refusal and the longest hint.
    pub(crate) fn flags(&self) -> Flags {
        let counts = |link: &&Link<'_>| {
            !link.hidden || link.facts.flags.severity >= Severity::InvalidOptions
        };
        let causes = self.causes.iter().filter(counts);
        causes.fold(self.first.facts.flags, |flags, link| flags.and(link.facts.flags))
    }

    /// The name of the outermost failure.
    pub(crate) fn failure_name(&self) -> Option<&'a str> {
        self.links().find_map(|link| link.facts.name)
    }

    /// That name, or for an error with no failure in it, the name of its type.
    pub(crate) fn name(&self) -> Option<&'a str> {
        self.failure_name().or_else(|| self.links().find_map(Link::type_name))
    }

    pub(crate) fn details(&self) -> Option<&'a str> {
        self.links().find_map(|link| link.facts.details)
    }

    pub(crate) fn is_named(&self, name: &str) -> bool {
        self.links().any(|link| link.facts.name == Some(name) || link.has_path(name))
    }

    /// Whether a [`Carrier`] stands for this variant. A pattern cannot match it, as the value is gone.
    pub(crate) fn has_stand_in(&self, variant: &str) -> bool {
        let is_stand_in = |link: &&Link<'_>| link.view.failure.is_some_and(is_carrier);
        self.links().filter(is_stand_in).any(|link| link.has_path(variant))
    }

    /// All that [`is_named`](Self::is_named) would match.
    pub(crate) fn owned_names(&self) -> Vec<OwnedName> {
        let names = self.links().map(|link| (link.facts.name.map(str::to_owned), link.path()));
        let names = names.filter(|(name, path)| name.is_some() || path.is_some());
        names.map(|(name, path)| OwnedName { name, path }).collect()
    }

    /// A stand-in with the flags and names of the whole chain, if it has a failure in it.
    pub(crate) fn to_carrier(&self) -> Option<Box<Carrier>> {
        let outermost = self.failure_name()?;
        self.owned_names().into_iter().rfold(None, |next, OwnedName { name, path }| {
            let carrier = Carrier::named(name.as_deref().unwrap_or(outermost), self.flags());
            Some(Box::new(Carrier { path, next, ..carrier }))
        })
    }
}

/// Adds each cause of `outermost`, and before it any context that a report holds at that depth.
fn add_causes<'a>(causes: &mut Vec<Link<'a>>, outermost: &Link<'a>) {
    let (mut link, mut next) = (outermost, None);
    while causes.len() < MOST_LINKS {
        let mut hidden = link.hidden || link.facts.hides_causes;
        if let Some(context) = link.context() {
            let context = Link::new(View::of_failure(context), hidden);
            causes.push(context);
            add_causes(causes, &context);
            hidden |= context.facts.hides_causes;
        }
        let Some(cause) = link.cause() else { return };
        link = next.insert(Link::new(cause, hidden));
        causes.push(*link);
    }
}

fn is_carrier(failure: &dyn Failure) -> bool {
    failure.as_error().is_some_and(<dyn Error>::is::<Carrier>)
}

impl<'a> Link<'a> {
    pub(crate) fn of_failure(failure: &'a (impl Failure + ?Sized)) -> Self {
        let view = View::default().with_error(failure.as_error());
        Self { view, facts: failure.__facts(), hidden: false }
    }

    /// What `failure` and its causes say together. Six methods of each holder call it, and inlined
    /// there it adds 6 KiB to a program.
    #[inline(never)]
    pub(crate) fn with_causes(failure: &'a (impl Failure + ?Sized)) -> Facts<'a> {
        Self::of_failure(failure).sum_up()
    }

    fn sum_up(&self) -> Facts<'a> {
        let chain = Chain::from_link(self);
        Facts {
            name: chain.name(),
            flags: chain.flags(),
            details: chain.details(),
            ..Facts::default()
        }
    }

    fn new(mut view: View<'a>, hidden: bool) -> Self {
        if !view.is_failure() {
            let registered = view.downcastable.and_then(|it| Registration::find(Holder::Error(it)));
            view.failure =
                registered.or_else(|| Some(boxed_report::recognise(view.downcastable?)?));
        }
        Self { view, facts: view.facts().unwrap_or_default(), hidden }
    }

    fn context(&self) -> Option<&'a dyn Failure> {
        let report = self.view.report.filter(|_| !self.view.is_failure())?;
        Registration::find_context(report, self.view.downcastable?)
    }

    fn cause(&self) -> Option<View<'a>> {
        let source = || {
            let source = View::of_error(self.view.error?.source()?);
            Some(View { report: self.view.report, ..source })
        };
        match self.facts.cause {
            Some(cause) if cause.is_failure() || cause.downcastable.is_some() => Some(cause),
            // The field has a generic type, and cannot be downcast. `source()` gives the same error
            // in a form that can.
            Some(cause) => {
                Some(source().map_or(cause, |source| View { type_name: cause.type_name, ..source }))
            }
            None => source(),
        }
    }

    fn type_name(&self) -> Option<&'static str> {
        self.view.type_name.map(without_generics)
    }

    fn path(&self) -> Option<TypePath> {
        (self.facts.path).or_else(|| Some(TypePath { of_type: self.type_name()?, variant: None }))
    }

    fn has_path(&self, name: &str) -> bool {
        self.path().is_some_and(|path| path.matches(name))
    }

    /// Each form in which this link may hold the type of a pattern.
    pub fn holders(&self) -> impl Iterator<Item = Holder<'a>> + use<'a> {
        let error = self.view.downcastable;
        let context = self.view.report.zip(error).map(|(report, it)| Holder::Context(report, it));
        [self.facts.value.map(Holder::Any), error.map(Holder::Error), context].into_iter().flatten()
    }
}

impl FailureClass {
    /// The class that the flags and hints of a failure and its causes give it.
    pub fn of(failure: &(impl Failure + ?Sized)) -> Self {
        Link::with_causes(failure).flags.class()
    }
}

/// The outermost [`Failure`] in an erased error or among its causes.
///
/// It knows this library's errors, `io::Error`, every non-generic type that derives `Failure`, and
/// those named in `register_failure!`. For the verdict of the whole chain, use [`FailureClass::of`].
#[must_use]
pub fn find_failure<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a dyn Failure> {
    let chain = Chain::new(View::of_error(error));
    chain.links().find_map(|link| link.view.failure)
}

/// Implements the flags, hint and details of a holder as those of the errors in it.
macro_rules! speak_for {
    (its causes) => {
        fn is_non_retryable(&self) -> bool {
            $crate::failure::FailureClass::of(self) == $crate::failure::FailureClass::NonRetryable
        }

        fn can_be_overruled(&self) -> bool {
            let severity = $crate::failure::Link::with_causes(self).flags.severity;
            severity == $crate::failure::Severity::FinalByDefault
        }

        fn is_cancelled(&self) -> bool {
            $crate::failure::FailureClass::of(self) == $crate::failure::FailureClass::Cancelled
        }

        fn retry_after(&self) -> Option<std::time::Duration> {
            $crate::failure::Link::with_causes(self).flags.hint
        }

        fn details(&self) -> Option<&str> {
            $crate::failure::Link::with_causes(self).details
        }
    };
}
pub(crate) use speak_for;
