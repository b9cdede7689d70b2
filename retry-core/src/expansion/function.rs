//! Assembles the call of an annotated function.

use std::marker::PhantomData;

use super::Probe;
use crate::annotation::Annotation;
use crate::driver::{
    Answer, Attempt, Driver, Keep, Operation, OptionsSlot, Outcome, Plain, Question, Retry, block,
};
use crate::failure::Inspect;

/// The two halves of a function's `Result`, which the macro cannot name behind an alias.
pub struct Returns<T, E>(PhantomData<fn() -> (T, E)>);

impl<T, E> Clone for Returns<T, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, E> Copy for Returns<T, E> {}

/// Where a bound would leave the types unknown and so cause more errors, a failed lookup of this
/// function causes only one.
pub trait ReturnsResult: Outcome {
    #[inline(always)]
    fn __returns() -> Returns<Self::Ok, Self::Error> {
        Returns(PhantomData)
    }
}

impl<R: Outcome> ReturnsResult for R {}

impl<T, E> Returns<T, E> {
    #[inline(always)]
    pub fn error(self) -> Probe<E> {
        Probe::NEW
    }

    /// Gives an async body its return type. The call is never reached.
    pub fn typed(self) -> Result<T, E> {
        unreachable!()
    }

    /// Runs a blocking body, in which `?` and `return` end one attempt.
    #[inline(always)]
    pub fn run(self, body: impl FnOnce() -> Result<T, E>) -> Option<Result<T, E>> {
        Some(body())
    }

    /// Types the closure that starts an attempt. `lent` holds what the attempt borrows mutably.
    #[inline(always)]
    pub fn body<L: Lender, S, Started>(self, lent: L, start: S) -> Body<T, E, L, S>
    where
        S: FnMut(Attempt, L::Lent) -> Started,
    {
        Body {
            lent,
            start,
            returns: PhantomData,
        }
    }
}

/// Holds the arguments that each attempt takes and hands back: `()` for none, or an `Option`.
pub trait Lender {
    type Lent;

    fn lend(&mut self) -> Option<Self::Lent>;
    fn take_back(&mut self, lent: Self::Lent);
    fn get(&self) -> Option<&Self::Lent>;
}

impl Lender for () {
    type Lent = ();

    #[inline(always)]
    fn lend(&mut self) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn take_back(&mut self, (): ()) {}

    #[inline(always)]
    fn get(&self) -> Option<&()> {
        Some(self)
    }
}

impl<L> Lender for Option<L> {
    type Lent = L;

    #[inline(always)]
    fn lend(&mut self) -> Option<L> {
        self.take()
    }

    #[inline(always)]
    fn take_back(&mut self, lent: L) {
        *self = Some(lent);
    }

    #[inline(always)]
    fn get(&self) -> Option<&L> {
        self.as_ref()
    }
}

pub struct Body<T, E, L, S> {
    lent: L,
    start: S,
    returns: PhantomData<Returns<T, E>>,
}

impl<T, E, L: Lender, S> Body<T, E, L, S> {
    /// Types the closure that holds the code in the attribute's keys.
    #[inline(always)]
    pub fn answers<A: FnMut(Question<'_, T, E>, &L::Lent) -> Answer>(&self, answer: A) -> A {
        answer
    }

    #[inline(always)]
    pub fn with<I, N, A>(self, _inspect: I, annotation: N, answer: A) -> Function<Self, I, N, A>
    where
        N: Fn() -> &'static Annotation,
    {
        Function {
            code: Some((self, answer)),
            annotation,
            inspect: PhantomData,
        }
    }
}

/// The code in an attribute's keys: a closure, or `()` where there is none.
pub trait Answers<T, E, Lent> {
    const ANY: bool;

    fn answer(&mut self, question: Question<'_, T, E>, lent: &Lent) -> Answer;
}

impl<T, E, Lent> Answers<T, E, Lent> for () {
    const ANY: bool = false;

    fn answer(&mut self, _: Question<'_, T, E>, _: &Lent) -> Answer {
        None
    }
}

impl<T, E, Lent, A: FnMut(Question<'_, T, E>, &Lent) -> Answer> Answers<T, E, Lent> for A {
    const ANY: bool = true;

    #[inline(always)]
    fn answer(&mut self, question: Question<'_, T, E>, lent: &Lent) -> Answer {
        self(question, lent)
    }
}

pub struct Function<B, I, N, A> {
    code: Option<(B, A)>,
    annotation: N,
    inspect: PhantomData<I>,
}

impl<T, E, L, S, I, N, A> Function<Body<T, E, L, S>, I, N, A> {
    #[inline(always)]
    pub fn future<F, K, O>(self, options: O, _kept: PhantomData<K>) -> Retry<Driver<Self, F, K, O>>
    where
        Self: Operation<Started = F, Error = E>,
        F: Future<Output = <Self as Operation>::Finished>,
        K: Keep<E>,
        O: OptionsSlot,
    {
        Retry::new(Driver::new(self, options))
    }

    #[inline(always)]
    pub fn block<F>(self, options: &impl OptionsSlot) -> Result<T, E>
    where
        Self: Operation<Ok = T, Error = E, Started = F, Finished = F>,
    {
        block::<Plain, _, _>(self, options.get())
    }
}

impl<T, E, L, S, I, N, A, Started> Operation for Function<Body<T, E, L, S>, I, N, A>
where
    L: Lender,
    S: FnMut(Attempt, L::Lent) -> Started,
    I: Inspect<E>,
    N: Fn() -> &'static Annotation,
    A: Answers<T, E, L::Lent>,
{
    type Ok = T;
    type Error = E;
    type Inspect = I;
    type Started = Started;
    type Finished = (Option<Result<T, E>>, L::Lent);

    const ANSWERS: bool = A::ANY;

    #[inline(always)]
    fn annotation(&self) -> &'static Annotation {
        (self.annotation)()
    }

    #[inline(always)]
    fn start(&mut self, attempt: Attempt) -> Started {
        if let Some((body, _)) = &mut self.code
            && let Some(lent) = body.lent.lend()
        {
            return (body.start)(attempt, lent);
        }
        panic!("polled after completion")
    }

    #[inline(always)]
    fn finish(&mut self, (result, lent): Self::Finished) -> Option<Result<T, E>> {
        if let Some((body, _)) = &mut self.code {
            body.lent.take_back(lent);
        }
        result
    }

    #[inline(always)]
    fn ask(&mut self, question: Question<'_, T, E>) -> Answer {
        let (body, answer) = self.code.as_mut()?;
        answer.answer(question, body.lent.get()?)
    }

    #[inline(always)]
    fn release(&mut self) {
        self.code = None;
    }
}
