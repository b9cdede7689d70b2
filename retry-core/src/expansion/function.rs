//! Assembles the call of an annotated function.

use std::marker::PhantomData;

use super::Probe;
use crate::RetryOptions;
use crate::annotation::Annotation;
use crate::driver::{Answer, Attempt, Driver, Keep, Operation, Outcome, Question, Retry};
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
    #[inline]
    fn __returns() -> Returns<Self::Ok, Self::Error> {
        Returns(PhantomData)
    }
}

impl<R: Outcome> ReturnsResult for R {}

impl<T, E> Returns<T, E> {
    #[inline]
    pub fn error(self) -> Probe<E> {
        Probe::NEW
    }

    /// Gives an async body its return type. The call is never reached.
    pub fn typed(self) -> Result<T, E> {
        unreachable!()
    }

    /// Runs a blocking body, in which `?` and `return` end one attempt.
    #[inline]
    pub fn run(self, body: impl FnOnce() -> Result<T, E>) -> Option<Result<T, E>> {
        Some(body())
    }

    /// Types the closure that starts an attempt. `lent` holds what the attempt borrows mutably.
    #[inline]
    pub fn body<L, S, Started>(self, lent: L, start: S) -> Body<T, E, L, S>
    where
        S: FnMut(Attempt, L) -> Started,
    {
        Body {
            lent: Some(lent),
            start,
            returns: PhantomData,
        }
    }
}

pub struct Body<T, E, L, S> {
    /// Absent while an attempt has it.
    lent: Option<L>,
    start: S,
    returns: PhantomData<Returns<T, E>>,
}

impl<T, E, L, S> Body<T, E, L, S> {
    /// Adds the annotation, the run-time options and the closure that holds the other keys' code.
    #[inline]
    pub fn with<I, N, O, A>(
        self,
        _inspect: I,
        annotation: N,
        options: O,
        answer: A,
    ) -> Function<Self, I, N, O, A>
    where
        N: Fn() -> &'static Annotation,
        A: FnMut(Question<'_, T, E>, &L) -> Answer,
    {
        Function {
            code: Some((self, answer)),
            annotation,
            options,
            inspect: PhantomData,
        }
    }
}

pub struct Function<B, I, N, O, A> {
    code: Option<(B, A)>,
    annotation: N,
    options: O,
    inspect: PhantomData<I>,
}

impl<T, E, L, S, I, N, O, A> Function<Body<T, E, L, S>, I, N, O, A> {
    #[inline]
    pub fn future<F, K>(self, _kept: PhantomData<K>) -> Retry<Driver<Self, F, K>>
    where
        Self: Operation<Started = F, Error = E>,
        F: Future<Output = <Self as Operation>::Finished>,
        K: Keep<E>,
    {
        Retry::new(Driver::new(self))
    }
}

/// Where a call holds its run-time options. Without `options = …` it takes no room.
pub trait OptionsSlot {
    fn get(&self) -> Option<&RetryOptions>;
}

impl OptionsSlot for () {
    #[inline]
    fn get(&self) -> Option<&RetryOptions> {
        None
    }
}

impl<O: std::borrow::Borrow<RetryOptions>> OptionsSlot for Option<O> {
    #[inline]
    fn get(&self) -> Option<&RetryOptions> {
        self.as_ref().map(O::borrow)
    }
}

impl<T, E, L, S, I, N, O, A, Started> Operation for Function<Body<T, E, L, S>, I, N, O, A>
where
    S: FnMut(Attempt, L) -> Started,
    I: Inspect<E>,
    N: Fn() -> &'static Annotation,
    O: OptionsSlot,
    A: FnMut(Question<'_, T, E>, &L) -> Answer,
{
    type Ok = T;
    type Error = E;
    type Inspect = I;
    type Started = Started;
    type Finished = (Option<Result<T, E>>, L);

    #[inline]
    fn annotation(&self) -> &'static Annotation {
        (self.annotation)()
    }

    #[inline]
    fn options(&self) -> Option<&RetryOptions> {
        self.options.get()
    }

    fn function(&self) -> &'static str {
        self.annotation().function
    }

    #[inline]
    fn start(&mut self, attempt: Attempt) -> Started {
        if let Some((body, _)) = &mut self.code
            && let Some(lent) = body.lent.take()
        {
            return (body.start)(attempt, lent);
        }
        panic!("polled after completion")
    }

    #[inline]
    fn finish(&mut self, (result, lent): Self::Finished) -> Option<Result<T, E>> {
        if let Some((body, _)) = &mut self.code {
            body.lent = Some(lent);
        }
        result
    }

    #[inline]
    fn ask(&mut self, question: Question<'_, T, E>) -> Answer {
        let (body, answer) = self.code.as_mut()?;
        answer(question, body.lent.as_ref()?)
    }

    #[inline]
    fn release(&mut self) {
        self.code = None;
    }
}
