//! What a driver passes to its pacer with each step.

use super::options_slot::OptionsSlot;
use crate::options::Annotation;
use crate::policy::Sources;

/// How a call was made. It fits in two registers, which keeps each function's own code small.
#[derive(Clone, Copy)]
pub struct Invocation<Overrides, Form> {
    annotation: &'static Annotation,
    /// `()`, or a reference to what `.with_options` or a request gave.
    overrides: Overrides,
    /// An [`ErrorForm`](super::error_form::ErrorForm).
    _form: Form,
}

impl<Overrides: OptionsSlot, Form> Invocation<Overrides, Form> {
    #[inline]
    pub(super) const fn new(
        annotation: &'static Annotation,
        overrides: Overrides,
        form: Form,
    ) -> Self {
        Self { annotation, overrides, _form: form }
    }

    /// All the layers of a call whose own options are `options`.
    #[inline]
    pub(super) fn sources<'a>(&'a self, options: &'a impl OptionsSlot) -> Sources<'a> {
        options.sources(self.annotation, self.overrides.options())
    }
}
