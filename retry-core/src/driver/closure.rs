//! Retries for code with no annotation.

use std::fmt::Debug;
use std::marker::PhantomData;

use super::{
    Answer, Attempt, BoxedCut, Call, Detailed, Driver, Operation, Question, Retry, Whole, block,
};
use crate::failure::{ByDebug, ByFailure, Inspect};
use crate::observe::path_of;
use crate::{Failure, FailureClass, RetryError, RetryOptions};

/// Calls `operation` until its future succeeds or `options` say to stop.
///
/// `options` must be a whole policy, so they need an `initial_interval`. The future does not
/// borrow them.
#[inline(always)]
pub fn retry<T, E, F, Fut>(
    options: &RetryOptions,
    operation: F,
) -> Detailed<impl Call<Output = Result<T, E>> + use<T, E, F, Fut>>
where
    E: Failure,
    F: FnMut() -> Fut,
    Fut: Future<Output = Result<T, E>>,
{
    run::<ByFailure, _, _, _, _, _>(options, operation, |_| None)
}

/// As [`retry`], for any error. `classify` returns a `bool` or a [`FailureClass`], and it alone
/// decides: the error's own flags are not read, and `options` may not list names.
#[inline(always)]
pub fn retry_if<T, E, F, Fut, C, R>(
    options: &RetryOptions,
    operation: F,
    classify: C,
) -> Detailed<impl Call<Output = Result<T, E>> + use<T, E, F, Fut, C, R>>
where
    E: Debug,
    F: FnMut() -> Fut,
    Fut: Future<Output = Result<T, E>>,
    C: FnMut(&E) -> R,
    R: Into<FailureClass>,
{
    run::<ByDebug, _, _, _, _, _>(options, operation, filter(classify))
}

/// As [`retry`], and also retries an `Ok` value while `not_ready` holds. When a limit is reached,
/// the last value is returned as it is.
#[inline(always)]
pub fn retry_while<T, E, F, Fut, W>(
    options: &RetryOptions,
    operation: F,
    not_ready: W,
) -> Detailed<impl Call<Output = Result<T, E>> + use<T, E, F, Fut, W>>
where
    E: Failure,
    F: FnMut() -> Fut,
    Fut: Future<Output = Result<T, E>>,
    W: FnMut(&T) -> bool,
{
    run::<ByFailure, _, _, _, _, _>(options, operation, poll_while(not_ready))
}

/// The blocking twin of [`retry`]. It cannot cut an attempt, so `total_timeout` acts as
/// `expiration`, and `attempt_timeout` is invalid.
///
/// # Errors
///
/// Says why the call gave up, with its last error.
#[inline(always)]
pub fn retry_blocking<T, E: Failure>(
    options: &RetryOptions,
    operation: impl FnMut() -> Result<T, E>,
) -> Result<T, RetryError<E>> {
    run_blocking::<ByFailure, _, _, _>(options, operation, |_| None)
}

/// The blocking twin of [`retry_if`].
///
/// # Errors
///
/// Says why the call gave up, with its last error.
#[inline(always)]
pub fn retry_if_blocking<T, E: Debug, R: Into<FailureClass>>(
    options: &RetryOptions,
    operation: impl FnMut() -> Result<T, E>,
    classify: impl FnMut(&E) -> R,
) -> Result<T, RetryError<E>> {
    run_blocking::<ByDebug, _, _, _>(options, operation, filter(classify))
}

/// The blocking twin of [`retry_while`].
///
/// # Errors
///
/// Says why the call gave up, with its last error.
#[inline(always)]
pub fn retry_while_blocking<T, E: Failure>(
    options: &RetryOptions,
    operation: impl FnMut() -> Result<T, E>,
    not_ready: impl FnMut(&T) -> bool,
) -> Result<T, RetryError<E>> {
    run_blocking::<ByFailure, _, _, _>(options, operation, poll_while(not_ready))
}

fn filter<T, E, R: Into<FailureClass>>(
    mut classify: impl FnMut(&E) -> R,
) -> impl FnMut(Question<'_, T, E>) -> Answer {
    move |question| match question {
        Question::Filter(error) => Some(classify(error).into()),
        _ => None,
    }
}

fn poll_while<T, E>(
    mut not_ready: impl FnMut(&T) -> bool,
) -> impl FnMut(Question<'_, T, E>) -> Answer {
    move |question| match question {
        Question::Ok(value) => not_ready(value).then_some(FailureClass::Retryable),
        _ => None,
    }
}

#[inline(always)]
fn run<I, T, E, F, Fut, A>(
    options: &RetryOptions,
    mut operation: F,
    answer: A,
) -> Detailed<impl Call<Output = Result<T, E>> + use<I, T, E, F, Fut, A>>
where
    I: Inspect<E>,
    F: FnMut() -> Fut,
    Fut: Future<Output = Result<T, E>>,
    A: FnMut(Question<'_, T, E>) -> Answer,
{
    let start = move |attempt| BoxedCut::new(attempt).around(operation());
    let closure = Closure::<_, _, (I, T, E, F)>::new(start, answer);
    Retry::new(Driver::<_, _, Option<E>, _>::new(closure, options.clone())).detailed()
}

#[inline(always)]
fn run_blocking<I: Inspect<E>, T, E, F: FnMut() -> Result<T, E>>(
    options: &RetryOptions,
    mut operation: F,
    answer: impl FnMut(Question<'_, T, E>) -> Answer,
) -> Result<T, RetryError<E>> {
    let start = move |_| (Some(operation()), ());
    let closure = Closure::<_, _, (I, T, E, F)>::new(start, answer);
    block::<Whole, _, _>(closure, Some(options))
}

/// The closure that starts an attempt and the one that answers questions, until the call ends.
struct Closure<S, A, Types> {
    code: Option<(S, A)>,
    types: PhantomData<fn() -> Types>,
}

impl<S, A, Types> Closure<S, A, Types> {
    #[inline(always)]
    fn new(start: S, answer: A) -> Self {
        Self { code: Some((start, answer)), types: PhantomData }
    }
}

impl<S, A, I, T, E, Named, Started> Operation for Closure<S, A, (I, T, E, Named)>
where
    S: FnMut(Attempt) -> Started,
    A: FnMut(Question<'_, T, E>) -> Answer,
    I: Inspect<E>,
{
    type Ok = T;
    type Error = E;
    type Inspect = I;
    type Started = Started;
    type Finished = (Option<Result<T, E>>, ());

    const NAME: Option<fn() -> &'static str> = Some(path_of::<Named>);

    #[inline(always)]
    fn start(&mut self, attempt: Attempt) -> Started {
        (self.code.as_mut().expect("polled after completion").0)(attempt)
    }

    #[inline(always)]
    fn finish(&mut self, (result, ()): Self::Finished) -> Option<Result<T, E>> {
        result
    }

    #[inline(always)]
    fn ask(&mut self, question: Question<'_, T, E>) -> Answer {
        (self.code.as_mut()?.1)(question)
    }

    #[inline(always)]
    fn release(&mut self) {
        self.code = None;
    }
}
