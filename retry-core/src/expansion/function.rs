//! Assembles the call of an annotated function.

use std::marker::PhantomData;
use std::task::Poll;

use super::key_hooks::KeyHooks;
use super::keys::{Key, KeyTypes};
use super::lender::{Lender, TakeBack};
use super::returns::Returns;
use crate::driver::{Driver, Hedgeable, Operation, OptionsSlot, Plain, Rejected, Retry, block};
use crate::failure::Inspect;
use crate::options::Annotation;
use crate::policy::VariantName;
use crate::session::{Attempt, Check, Kept, Progress, Slot};
use crate::time::SleepSlot;

/// Implemented by a type that the macro defines inside each function.
pub trait Annotated {
    const ANNOTATION: &'static Annotation;
}

impl<T, E> Returns<T, E> {
    /// Types the closure that starts an attempt. `lender` holds what the attempt borrows mutably.
    #[inline]
    pub fn body<L: Lender, S, Started>(self, lender: L, start: S) -> Body<T, E, L, S>
    where
        S: FnMut(Attempt, L::Lent) -> Started,
    {
        Body { lender, start, returns: PhantomData }
    }
}

pub struct Body<T, E, L, S> {
    lender: L,
    start: S,
    returns: PhantomData<Returns<T, E>>,
}

impl<T, E, L: Lender, S> Body<T, E, L, S> {
    #[inline]
    pub fn key(&self) -> KeyTypes<T, E, L::Lent> {
        KeyTypes(PhantomData)
    }

    #[inline]
    pub fn function<A, I, K, W>(
        self,
        _: A,
        _inspect: PhantomData<(E, I)>,
        keys: K,
        retry_while: W,
    ) -> Function<A, T, S, KeyHooks<E, I, K, W, L>> {
        let hooks = KeyHooks { keys, retry_while, lender: self.lender, types: PhantomData };
        Function { hooks, start: self.start, types: PhantomData }
    }
}

pub struct Function<A, T, S, H> {
    hooks: H,
    start: S,
    types: PhantomData<fn() -> (A, T)>,
}

impl<A, T, S, H> Function<A, T, S, H> {
    /// The last three arguments choose where the call keeps a value, an error and its timer.
    #[inline]
    #[expect(clippy::type_complexity, reason = "users see it only as `impl Call`")]
    pub fn future<F, Opts, ValueSlot, ErrorSlot, Sleep>(
        self,
        options: Opts,
        _: PhantomData<ValueSlot>,
        _: PhantomData<ErrorSlot>,
        _: PhantomData<Sleep>,
    ) -> Retry<Driver<Self, F, Opts, Kept<ValueSlot, ErrorSlot>, Sleep>>
    where
        Self: Operation<Started = F>,
        F: Future<Output = <Self as Operation>::Finished>,
        Opts: OptionsSlot,
        ValueSlot: Slot<Rejected<Self>>,
        ErrorSlot: Slot<<Self as Operation>::Error>,
        Sleep: SleepSlot,
    {
        Retry::new(Driver::new(self, options))
    }

    #[inline]
    pub fn block<E, F>(self, options: &impl OptionsSlot) -> Result<T, E>
    where
        Self: Operation<Ok = T, Error = E, Started = F, Finished = F>,
    {
        block::<Plain, _, _>(self, options)
    }
}

#[expect(
    clippy::inline_always,
    reason = "each function has its own copies, which LLVM would optimise one by one"
)]
impl<A, S, T, E, I, K, W, L, Started> Operation for Function<A, T, S, KeyHooks<E, I, K, W, L>>
where
    A: Annotated,
    S: FnMut(Attempt, L::Lent) -> Started,
    I: Inspect<E>,
    K: Key<E, L::Lent>,
    L: TakeBack<Result<T, E>>,
    KeyHooks<E, I, K, W, L>: Check<T, E>,
{
    type Ok = T;
    type Error = E;
    type Hooks = KeyHooks<E, I, K, W, L>;
    type Started = Started;
    type Finished = L::Finished;

    #[cfg(not(feature = "config"))]
    const ANNOTATION: &'static Annotation = A::ANNOTATION;
    #[cfg(feature = "config")]
    const ANNOTATION: &'static Annotation = &Annotation { converts: K::CONVERTS, ..*A::ANNOTATION };
    const VARIANT_NAME: VariantName = I::variant_name;

    #[inline(always)]
    fn hooks(&mut self) -> &mut Self::Hooks {
        &mut self.hooks
    }

    #[inline(always)]
    fn start(&mut self, attempt: Attempt) -> Started {
        let attempt = self.hooks.keys.attach_marker(attempt);
        (self.start)(attempt, self.hooks.lender.lend())
    }

    #[inline(always)]
    fn finish(&mut self, finished: L::Finished) -> Result<T, E> {
        self.hooks.lender.take_back(finished)
    }

    #[inline]
    fn interrupt(&mut self, poll: impl FnOnce() -> Poll<L::Finished>) {
        self.hooks.lender.interrupt(poll);
    }
}

impl<A, S, T, E, I, K, W, Started> Hedgeable for Function<A, T, S, KeyHooks<E, I, K, W, ()>>
where
    A: Annotated,
    S: FnMut(Attempt, ()) -> Started,
    I: Inspect<E>,
    K: Key<E, ()>,
    KeyHooks<E, I, K, W, ()>: Check<T, E>,
{
    fn start_copy(&mut self, mut attempt: Attempt) -> Option<Started> {
        attempt.marker = self.hooks.keys.progress().map(Progress::same_marker);
        Some((self.start)(attempt, ()))
    }
}
