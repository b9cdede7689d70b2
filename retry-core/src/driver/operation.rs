//! What a driver needs of the code that it retries.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use super::invocation::Invocation;
use super::options_slot::OptionsSlot;
use super::pacer::Pacer;
use crate::options::Annotation;
use crate::policy::VariantName;
use crate::session::{Attempt, Check, Hooks};

/// The `Ok` value that `O` may retry.
pub(crate) type Rejected<O> =
    <<O as Operation>::Hooks as Check<<O as Operation>::Ok, <O as Operation>::Error>>::Rejected;

/// An annotated function's call, a closure or a request: something that can be attempted.
pub trait Operation {
    /// The value of a success.
    type Ok;
    /// The error of a failure.
    type Error;
    /// The code that the session can ask about them.
    type Hooks: Hooks<Self::Error> + Check<Self::Ok, Self::Error>;
    /// A started attempt: a future of `Finished`, or for blocking code `Finished` itself.
    type Started;
    /// An attempt's result, with whatever it hands back.
    type Finished;

    /// The lowest layer of the policy.
    const ANNOTATION: &'static Annotation;
    /// The failure types of the error's variants.
    const VARIANT_NAME: VariantName = |_| None;

    /// Not usable while a running attempt holds lent arguments.
    fn hooks(&mut self) -> &mut Self::Hooks;

    /// Starts an attempt.
    fn start(&mut self, attempt: Attempt) -> Self::Started;

    /// Polls an async attempt. Only a hedged one needs the last two arguments.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "or LLVM optimises each function's body once more")]
    fn poll_attempt(
        &mut self,
        running: Pin<&mut Self::Started>,
        cx: &mut Context<'_>,
        _pacer: &mut Pacer<impl OptionsSlot, impl Default>,
        _invocation: Invocation<impl OptionsSlot + Copy, impl Copy>,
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
