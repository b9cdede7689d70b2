//! What a driver needs of the code that it retries.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use crate::budget::RetryBudget;
use crate::error::RetryError;
use crate::options::{Annotation, RetryOptions};
use crate::policy::{Sources, VariantName};
use crate::session::{Attempt, Hooks};

/// An annotated function's call, a closure or a request: something that can be attempted.
pub trait Operation {
    /// The value of a success.
    type Ok;
    /// The error of a failure.
    type Error;
    /// The code that the session can ask about them.
    type Hooks: Hooks<Self::Ok, Self::Error>;
    /// A started attempt: a future of `Finished`, or for blocking code `Finished` itself.
    type Started;
    /// An attempt's result, with whatever it hands back.
    type Finished;

    /// The lowest layer of the policy.
    const ANNOTATION: &'static Annotation;
    /// The failure types of the error's variants.
    const VARIANT_NAME: VariantName = |_| None;

    /// Usable only between attempts.
    fn hooks(&mut self) -> &mut Self::Hooks;

    /// Starts an attempt.
    fn start(&mut self, attempt: Attempt) -> Self::Started;

    /// Polls an async attempt. Only a hedged one needs the last two arguments.
    #[inline]
    fn poll_attempt(
        &mut self,
        running: Pin<&mut Self::Started>,
        cx: &mut Context<'_>,
        _sources: Sources<'_>,
        _allows_copy: impl FnOnce() -> bool,
    ) -> Poll<Self::Finished>
    where
        Self::Started: Future<Output = Self::Finished>,
    {
        running.poll(cx)
    }

    /// Takes back what the attempt borrowed, and gives its result.
    fn finish(&mut self, finished: Self::Finished) -> Result<Self::Ok, Self::Error>;

    /// Takes back what an attempt borrowed, before it is cut. `poll` polls it once more.
    #[inline]
    fn interrupt(&mut self, _poll: impl FnOnce() -> Poll<Self::Finished>) {}

    /// What is left of a hint that the server gave during the attempt that was just cut.
    #[inline]
    fn hint_after_cut(&self) -> Option<Duration> {
        None
    }
}

/// Where a call holds its run-time options and its own budget. Without any, it takes no room.
pub trait OptionsSlot {
    /// The options, if there are any.
    #[inline]
    fn options(&self) -> Option<&RetryOptions> {
        None
    }

    /// The attribute's `budget`, if it has one.
    #[inline]
    fn budget(&self) -> Option<&RetryBudget> {
        None
    }

    /// These with the other layers of a call.
    #[inline]
    fn sources<'a>(
        &'a self,
        annotation: &'static Annotation,
        overrides: Option<&'a RetryOptions>,
    ) -> Sources<'a> {
        let (own_budget, options) = (self.budget(), self.options());
        Sources { own_budget, options, overrides, ..Sources::new(annotation) }
    }
}

impl OptionsSlot for () {}

impl OptionsSlot for RetryOptions {
    #[inline]
    fn options(&self) -> Option<&RetryOptions> {
        Some(self)
    }
}

impl OptionsSlot for Option<RetryOptions> {
    #[inline]
    fn options(&self) -> Option<&RetryOptions> {
        self.as_ref()
    }
}

impl OptionsSlot for Option<&RetryOptions> {
    #[inline]
    fn options(&self) -> Option<&RetryOptions> {
        *self
    }
}

/// The form in which a call returns its error.
pub(crate) trait ErrorForm<E> {
    type Error;
    const IS_DETAILED: bool;

    fn from(error: RetryError<E>) -> Self::Error;
}

/// As the function's own error type.
pub(crate) struct Plain;

impl<E> ErrorForm<E> for Plain {
    type Error = E;
    const IS_DETAILED: bool = false;

    fn from(error: RetryError<E>) -> E {
        let own = error.into_own();
        own.expect("the attribute demands a conversion wherever a plain call can be aborted")
    }
}

/// As a [`RetryError`].
pub(crate) struct Detail;

impl<E> ErrorForm<E> for Detail {
    type Error = RetryError<E>;
    const IS_DETAILED: bool = true;

    fn from(error: RetryError<E>) -> RetryError<E> {
        error
    }
}
