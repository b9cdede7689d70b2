//! Where a call holds its run-time options.

use crate::budget::RetryBudget;
use crate::options::{Annotation, RetryOptions};
use crate::policy::Sources;

/// Where a call holds its run-time options and its own budget. Without any, it takes no room.
pub trait OptionsSlot {
    /// False if `options` never gives any.
    const MAY_HOLD_OPTIONS: bool = true;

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

impl OptionsSlot for () {
    const MAY_HOLD_OPTIONS: bool = false;
}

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

impl OptionsSlot for &Option<RetryOptions> {
    #[inline]
    fn options(&self) -> Option<&RetryOptions> {
        self.as_ref()
    }
}
