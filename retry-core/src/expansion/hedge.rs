//! The value of the attribute's `hedge`, and the call that it makes.

use std::borrow::Borrow;
use std::marker::PhantomData;

use super::function::Function;
use super::holders::holders;
use crate::driver::{Copies, Driver, Hedgeable, Hedged, Operation, OptionsSlot, Rejected, Retry};
use crate::hedge::Hedge;
use crate::session::{Kept, Slot};
use crate::time::{InlineSleep, SleepSlot};

#[diagnostic::on_unimplemented(
    message = "`hedge` cannot take `{Self}`",
    label = "give a `Hedge`, a reference, `Arc` or `LazyLock` of one, or an `Option` of those"
)]
pub trait HoldsHedge {
    fn hedge(&self) -> Option<&Hedge>;
}

holders!(HoldsHedge::hedge -> Hedge);

#[inline]
pub fn borrow_hedge<T: HoldsHedge>(holder: &T) -> Option<&Hedge> {
    holder.hedge()
}

#[inline]
pub fn clone_hedge<T: HoldsHedge>(holder: &T) -> Option<Hedge> {
    holder.hedge().cloned()
}

impl<A, T, S, H> Function<A, T, S, H> {
    /// As [`future`](Self::future), with each attempt hedged.
    #[inline]
    #[expect(clippy::type_complexity, reason = "users see it only as `impl Call`")]
    pub fn hedged_future<E, B, F, Opts, ValueSlot, ErrorSlot, Sleep>(
        self,
        hedge: Option<B>,
        options: Opts,
        _: PhantomData<ValueSlot>,
        _: PhantomData<ErrorSlot>,
        _: PhantomData<Sleep>,
    ) -> Retry<
        Driver<
            Hedged<Self, B, Kept<ValueSlot, ErrorSlot>, InlineSleep>,
            Copies<F, Result<T, E>, Kept<ValueSlot, ErrorSlot>, InlineSleep>,
            Opts,
            Kept<ValueSlot, ErrorSlot>,
            Sleep,
        >,
    >
    where
        Self: Hedgeable<Ok = T, Error = E, Started = F>,
        B: Borrow<Hedge>,
        F: Future<Output = <Self as Operation>::Finished>,
        Opts: OptionsSlot,
        ValueSlot: Slot<T> + Slot<Rejected<Self>>,
        ErrorSlot: Slot<E>,
        Sleep: SleepSlot,
    {
        Retry::new(Driver::new(Hedged::new(self, hedge), options))
    }
}
