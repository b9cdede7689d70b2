//! The value of the attribute's `budget`.

use std::sync::{Arc, LazyLock};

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

#[diagnostic::do_not_recommend]
impl HoldsBudget for RetryBudget {
    #[inline]
    fn budget(&self) -> Option<&RetryBudget> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: HoldsBudget> HoldsBudget for Option<T> {
    #[inline]
    fn budget(&self) -> Option<&RetryBudget> {
        self.as_ref()?.budget()
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: HoldsBudget> HoldsBudget for $pointer {
            #[inline]
            fn budget(&self) -> Option<&RetryBudget> {
                T::budget(self)
            }
        }
    )*};
}

pointers!(&T, &mut T, Box<T>, Arc<T>, LazyLock<T>);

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
    #[inline]
    fn options(&self) -> Option<&RetryOptions> {
        self.0.options()
    }

    #[inline]
    fn budget(&self) -> Option<&RetryBudget> {
        self.1.budget()
    }
}
