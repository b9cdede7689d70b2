//! Assembles the call of an annotated function.

use std::marker::PhantomData;
use std::task::Poll;
use std::time::Duration;

use super::keys::{Key, KeyTypes};
use super::lender::Lender;
use super::returns::Returns;
use crate::driver::{Driver, Hedgeable, Operation, OptionsSlot, Plain, Retry, block};
use crate::error::Aborted;
use crate::failure::{Chain, FailureClass, Inspect, Inspector};
use crate::options::{Annotation, RetryEvent};
use crate::policy::VariantName;
use crate::session::{Attempt, Hooks, Kept, Progress, Slot};
use crate::time::Sleeper;

/// Implemented by a type that the macro defines inside each function.
pub trait Annotated {
    const ANNOTATION: &'static Annotation;
}

impl<T, E> Returns<T, E> {
    /// Types the closure that starts an attempt. `lender` holds what the attempt borrows mutably.
    #[inline]
    pub fn body<L: Lender<Result<T, E>>, S, Started>(self, lender: L, start: S) -> Body<T, E, L, S>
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

impl<T, E, L: Lender<Result<T, E>>, S> Body<T, E, L, S> {
    #[inline]
    pub fn key(&self) -> KeyTypes<T, E, L::Lent> {
        KeyTypes(PhantomData)
    }

    #[inline]
    pub fn function<A, I, K>(
        self,
        _: A,
        _way: PhantomData<(E, I)>,
        keys: K,
    ) -> Function<A, S, KeyHooks<T, E, I, K, L>> {
        let hooks = KeyHooks { keys, lender: self.lender, types: PhantomData };
        Function { hooks, start: self.start, annotated: PhantomData }
    }
}

pub struct Function<A, S, H> {
    hooks: H,
    start: S,
    annotated: PhantomData<A>,
}

impl<A, S, H> Function<A, S, H> {
    /// The last three arguments choose where the call keeps a value, an error and its timer.
    #[inline]
    #[expect(clippy::type_complexity, reason = "users see it only as `impl Call`")]
    pub fn future<F, O, V, K, W>(
        self,
        options: O,
        _: PhantomData<V>,
        _: PhantomData<K>,
        _: PhantomData<W>,
    ) -> Retry<Driver<Self, F, O, Kept<V, K>, W>>
    where
        Self: Operation<Started = F>,
        F: Future<Output = <Self as Operation>::Finished>,
        O: OptionsSlot,
        V: Slot<<Self as Operation>::Ok>,
        K: Slot<<Self as Operation>::Error>,
        W: Sleeper,
    {
        Retry::new(Driver::new(self, options))
    }

    #[inline]
    pub fn block<T, E, F>(self, options: &impl OptionsSlot) -> Result<T, E>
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
impl<A, S, T, E, I, K, L, Started> Operation for Function<A, S, KeyHooks<T, E, I, K, L>>
where
    A: Annotated,
    S: FnMut(Attempt, L::Lent) -> Started,
    I: Inspect<E>,
    K: Key<T, E, L::Lent>,
    L: Lender<Result<T, E>>,
{
    type Ok = T;
    type Error = E;
    type Hooks = KeyHooks<T, E, I, K, L>;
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
    fn start(&mut self, mut attempt: Attempt) -> Started {
        attempt.marker = self.hooks.keys.progress().map(Progress::marker);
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

impl<A, S, T, E, I, K, Started> Hedgeable for Function<A, S, KeyHooks<T, E, I, K, ()>>
where
    A: Annotated,
    S: FnMut(Attempt, ()) -> Started,
    I: Inspect<E>,
    K: Key<T, E, ()>,
{
    fn start_copy(&mut self, mut attempt: Attempt) -> Option<Started> {
        attempt.marker = self.hooks.keys.progress().map(Progress::same_marker);
        Some((self.start)(attempt, ()))
    }
}

/// A function's keys, with the lent arguments that they may read.
#[expect(clippy::type_complexity, reason = "it only names the types")]
pub struct KeyHooks<T, E, I, K, L> {
    /// Dropped first, since they hold copies of arguments.
    keys: K,
    lender: L,
    types: PhantomData<fn() -> (T, E, I)>,
}

impl<T, E, I, K, L> Hooks<T, E> for KeyHooks<T, E, I, K, L>
where
    I: Inspect<E>,
    K: Key<T, E, L::Lent>,
    L: Lender<Result<T, E>>,
{
    fn inspector(&self) -> Inspector<E> {
        I::INSPECTOR
    }

    fn matches(&mut self, index: usize, error: &E, chain: &Chain<'_>) -> bool {
        self.keys.matches(self.lender.get(), index, error, chain).unwrap_or(false)
    }

    fn retry_if(&mut self, error: &E) -> bool {
        self.keys.retry_if(self.lender.get(), error).unwrap_or(true)
    }

    fn classify(&mut self, error: &E, attempt: u32, _: Option<Duration>) -> Option<FailureClass> {
        self.keys.classify(self.lender.get(), error, attempt)?
    }

    #[inline]
    fn retry_while(&mut self, value: &T) -> bool {
        self.keys.retry_while(self.lender.get(), value).unwrap_or(false)
    }

    fn on_retry(&mut self, event: &RetryEvent<'_, E>) {
        self.keys.on_retry(self.lender.get(), event);
    }

    fn has_progressed(&self) -> bool {
        self.keys.progress().is_some_and(Progress::is_marked)
    }

    fn convert(&mut self, aborted: &Aborted) -> Option<E> {
        self.keys.map_aborted(self.lender.get(), aborted)
    }

    fn can_convert(&self) -> bool {
        K::CONVERTS
    }
}
