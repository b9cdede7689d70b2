//! A trait's method, as a value.

use std::fmt;
use std::marker::PhantomData;

use crate::driver::AttemptError;
use crate::error::Aborted;
use crate::failure::FailureClass;
use crate::options::{Annotation, RetryOptions, RetryOptionsBuilder};
use crate::policy::{InvalidOptions, RetryPolicy, Sources, VariantName};

type IfCut = fn(u32) -> Option<AttemptError<()>>;

/// One method of an annotated trait. Its stub has a constant for each, such as
/// `PaymentsStub::CHARGE`. `S` ties the constant to that stub.
pub struct Method<S> {
    pub(super) index: usize,
    pub(super) annotation: &'static Annotation,
    annotated: bool,
    variant_name: VariantName,
    /// `None` if the annotation has no filter but the names in `do_not_retry`.
    if_cut: Option<IfCut>,
    stub: PhantomData<fn() -> S>,
}

impl<S> Method<S> {
    #[doc(hidden)]
    #[must_use]
    pub const fn __new(
        index: usize,
        annotation: &'static Annotation,
        annotated: bool,
        variant_name: VariantName,
        if_cut: Option<IfCut>,
    ) -> Self {
        Self { index, annotation, annotated, variant_name, if_cut, stub: PhantomData }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn __annotation(self) -> &'static Annotation {
        self.annotation
    }

    /// The method's path, such as `shop::Payments::charge`, or its annotation's `name`.
    #[must_use]
    pub fn name(self) -> &'static str {
        self.annotation.function()
    }

    /// The fields and failure types that the method's annotation sets, if it has one.
    /// Its patterns are in the [policy](Self::policy).
    #[must_use]
    pub fn annotation(self) -> Option<RetryOptions> {
        self.annotated.then(|| RetryOptionsBuilder::from_keys(self.annotation.keys).build())
    }

    /// The annotation and the installed config merged with `options`, whose set fields win.
    ///
    /// # Errors
    ///
    /// Names the first field of the merge that breaks a rule.
    pub fn policy(self, options: &RetryOptions) -> Result<RetryPolicy, InvalidOptions> {
        let sources = Sources::with_options(self.annotation, options);
        sources.policy(self.variant_name).map_err(|invalid| invalid.in_method(self.name()))
    }

    /// As [`Retry::if_cut`](crate::Retry::if_cut), or `None` if only a call can tell: the filters
    /// that see a cut read an argument or `self`, or the error type is generic.
    #[must_use]
    pub fn if_cut(self, number: u32) -> Option<AttemptError<()>> {
        if let Some(if_cut) = self.if_cut {
            return if_cut(number);
        }
        let mut cut = AttemptError::describe(&Aborted::cut(number, None));
        cut.class = FailureClass::TimedOut;
        Some(cut)
    }
}

impl<S> Clone for Method<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Method<S> {}

impl<S> fmt::Debug for Method<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Method").field(&self.name()).finish()
    }
}
