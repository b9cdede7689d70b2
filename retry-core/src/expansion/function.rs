//! Assembles the call of an annotated function.

use std::marker::PhantomData;

use super::answers::Answers;
use super::lender::Lender;
use super::returns::Returns;
use crate::annotation::Annotation;
use crate::driver::{
    Answer, Attempt, Driver, Keep, Operation, OptionsSlot, Plain, Question, Retry, block,
};
use crate::failure::Inspect;

impl<T, E> Returns<T, E> {
    /// Types the closure that starts an attempt. `lent` holds what the attempt borrows mutably.
    #[inline(always)]
    pub fn body<L: Lender, S, Started>(self, lent: L, start: S) -> Body<T, E, L, S>
    where
        S: FnMut(Attempt, L::Lent) -> Started,
    {
        Body { lent, start, returns: PhantomData }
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
        Function { code: Some((self, answer)), annotation, inspect: PhantomData }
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
