//! The value of the attribute's `budget`.

use std::sync::LazyLock;

use super::holders::holders;
use crate::budget::RetryBudget;
use crate::driver::OptionsSlot;
use crate::options::RetryOptions;

/// What a plain `budget` keeps in a `static` of its function.
pub type OwnBudget = LazyLock<RetryBudget>;

#[diagnostic::on_unimplemented(
    message = "`budget` cannot take `{Self}`",
    label = "give a `RetryBudget`, a reference, `Arc` or `LazyLock` of one, or an `Option` of those"
)]
pub trait HoldsBudget {
    fn budget(&self) -> Option<&RetryBudget>;
}

holders!(HoldsBudget::budget -> RetryBudget);

/// For a budget that the call can borrow, which spares it a write to the budget's reference count.
#[inline]
pub fn borrow_budget<T: HoldsBudget>(holder: &T) -> Option<&RetryBudget> {
    holder.budget()
}

#[inline]
pub fn clone_budget<T: HoldsBudget>(holder: &T) -> Option<RetryBudget> {
    holder.budget().cloned()
}

/// A call's options `S`, with its budget `B`.
pub struct WithBudget<S, B>(pub S, pub B);

impl<S: OptionsSlot, B: HoldsBudget> OptionsSlot for WithBudget<S, B> {
    const MAY_HOLD_OPTIONS: bool = S::MAY_HOLD_OPTIONS;

    #[inline]
    fn options(&self) -> Option<&RetryOptions> {
        self.0.options()
    }

    #[inline]
    fn budget(&self) -> Option<&RetryBudget> {
        self.1.budget()
    }
}
