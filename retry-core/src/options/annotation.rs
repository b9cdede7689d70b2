//! The constant part of a `#[method_retry(...)]` attribute.

use super::fields::{Fields, PolicyField};
#[cfg(feature = "config")]
use super::link::{ConfigLink, Summary};
use super::name::name_of_type;
use super::rules::Fault;
use crate::time::Clock;

/// The lowest layer of a call's policy. Code with no attribute has an empty one.
#[derive(Debug)]
pub struct Annotation {
    /// What events and errors call the function.
    pub name: fn() -> &'static str,
    /// Apart from the name, so that functions with the same keys can share them.
    pub keys: &'static Keys,
    /// Present for an annotated function, which a config can reach.
    #[cfg(feature = "config")]
    pub(crate) link: Option<fn() -> &'static ConfigLink>,
    /// False where the error type is known to have no way to hold an `Aborted`.
    #[cfg(feature = "config")]
    pub(crate) converts: bool,
}

impl Annotation {
    /// An annotation that no config reaches.
    #[must_use]
    pub const fn new(name: fn() -> &'static str, keys: &'static Keys) -> Self {
        Self {
            name,
            keys,
            #[cfg(feature = "config")]
            link: None,
            #[cfg(feature = "config")]
            converts: true,
        }
    }

    /// Lets a config reach it, through a function that gives the link's address.
    #[cfg(feature = "config")]
    #[must_use]
    pub const fn linked(self, link: fn() -> &'static ConfigLink) -> Self {
        Self { link: Some(link), ..self }
    }

    /// For a closure or service of type `T`.
    pub(crate) const fn of_type<T>(keys: &'static Keys) -> Self {
        Self::new(name_of_type::<T>, keys)
    }

    pub(crate) fn function(&self) -> &'static str {
        (self.name)()
    }

    /// False if only run-time options could give an attempt a timeout.
    pub(crate) const fn may_have_timeout(&self) -> bool {
        #[cfg(feature = "config")]
        if self.link.is_some() {
            return true;
        }
        self.keys.fields.has_timeout()
    }

    /// Whether a first attempt needs no budget, no clock and no deadline, unless run-time options
    /// ask for them. A function that a config can reach is never bare.
    pub(crate) const fn is_bare(&self) -> bool {
        let Keys { fields, options, budget, attempt, .. } = self.keys;
        !(self.may_have_timeout() || fields.needs_clock() || *options || *budget || *attempt)
    }

    /// What the config asks of a first success, if anything.
    #[cfg(feature = "config")]
    #[inline]
    pub(crate) fn summary(&self) -> Option<(&'static ConfigLink, Summary)> {
        let link = self.link?();
        Some((link, link.summary())).filter(|(_, summary)| !summary.is_nothing())
    }
}

/// The attribute's values, and which of its keys hold code.
#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "the keys are independent")]
pub struct Keys {
    /// The timing fields, with those of the preset.
    pub fields: Fields,
    /// A bit for each of them that only the preset sets, by its `PolicyField`.
    pub from_preset: u32,
    /// The entries of `do_not_retry`.
    pub do_not_retry: &'static [Entry],
    /// The entries of `retry_only`, if it is given.
    pub retry_only: Option<&'static [Entry]>,
    /// `options` is given, so the fields may be incomplete.
    pub options: bool,
    /// `retry_if` is given.
    pub retry_if: bool,
    /// `classify` is given.
    pub classify: bool,
    /// `retry_while` is given.
    pub retry_while: bool,
    /// `on_retry` is given.
    pub on_retry: bool,
    /// `budget` is given.
    pub budget: bool,
    /// `hedge` is given.
    pub hedge: bool,
    /// `attempt` is given, so a blocking body can apply a timeout itself.
    pub attempt: bool,
    /// The function blocks, so nothing can cut its attempts.
    pub blocking: bool,
    /// The user's own loop runs the attempts, so nothing can cut them.
    pub by_hand: bool,
}

impl Keys {
    /// An async function with no keys.
    pub const NONE: Self = Self {
        fields: Fields::UNSET,
        from_preset: 0,
        do_not_retry: &[],
        retry_only: None,
        options: false,
        retry_if: false,
        classify: false,
        retry_while: false,
        on_retry: false,
        budget: false,
        hedge: false,
        attempt: false,
        blocking: false,
        by_hand: false,
    };

    /// The rule that the attribute breaks, if any.
    #[must_use]
    pub const fn fault(&self) -> Option<Fault> {
        let fault = if self.options { self.fields.partial_fault() } else { self.fields.fault() };
        if fault.is_some() { fault } else { self.unapplied_timeout(&self.fields) }
    }

    /// The fault of `fields` with a timeout that nothing in this function would apply.
    pub(crate) const fn unapplied_timeout(&self, fields: &Fields) -> Option<Fault> {
        const RULE: &str = "`attempt_timeout` cannot cut a blocking attempt: \
             switch it off, or take `attempt = …` in the attribute and apply it in the body";

        let is_uncut = self.blocking && !self.attempt && fields.attempt_timeout.flatten().is_some();
        if is_uncut { Some(Fault::new(PolicyField::AttemptTimeout, RULE)) } else { None }
    }

    #[inline]
    pub(crate) fn clock(&self) -> Clock {
        if self.blocking { Clock::System } else { Clock::Runtime }
    }

    pub(crate) fn is_set(&self, field: PolicyField) -> bool {
        match field {
            PolicyField::DoNotRetry => !self.do_not_retry.is_empty(),
            PolicyField::RetryOnly => self.retry_only.is_some(),
            PolicyField::RetryIf => self.retry_if,
            PolicyField::Classify => self.classify,
            PolicyField::RetryWhile => self.retry_while,
            PolicyField::OnRetry => self.on_retry,
            PolicyField::Budget => self.budget,
            PolicyField::Hedge => self.hedge,
            _ => self.fields.get(field).is_some(),
        }
    }
}

/// An entry of `do_not_retry` or `retry_only`.
#[derive(Clone, Copy, Debug)]
pub enum Entry {
    /// A failure type.
    Name(&'static str),
    /// A pattern, which the function's own code tests.
    Pattern {
        /// Its number among the function's patterns.
        index: usize,
        /// The pattern as it was written.
        source: &'static str,
        /// The variant that it matches whole, as in `ApiError::Gone`.
        variant: Option<&'static str>,
    },
}

impl Entry {
    pub(crate) fn name(&self) -> Option<&'static str> {
        match *self {
            Self::Name(name) => Some(name),
            Self::Pattern { .. } => None,
        }
    }
}
