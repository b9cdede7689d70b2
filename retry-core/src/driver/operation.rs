//! What a driver needs of the code that it retries.

use super::Attempt;
use crate::annotation::Annotation;
use crate::failure::Inspect;
use crate::{Aborted, ApplicationFailure, FailureClass, RetryEvent};

/// An annotated function's call, a closure or a request: something that can be attempted.
pub trait Operation {
    type Ok;
    type Error;
    type Inspect: Inspect<Self::Error>;
    /// A started attempt: a future of `Finished`, or for blocking code `Finished` itself.
    type Started;
    type Finished;

    /// The name in events and metrics, for code that has no annotation to give one.
    const NAME: Option<fn() -> &'static str> = None;

    /// False if [`ask`](Self::ask) never has an opinion.
    const ANSWERS: bool = true;

    #[inline(always)]
    fn annotation(&self) -> &'static Annotation {
        &Annotation::NONE
    }

    fn start(&mut self, attempt: Attempt) -> Self::Started;

    /// The attempt's result, or `None` if it was cut.
    fn finish(&mut self, finished: Self::Finished) -> Option<Result<Self::Ok, Self::Error>>;

    fn ask(&mut self, question: Question<'_, Self::Ok, Self::Error>) -> Answer;

    /// The failure that an `Ok` value stands for, as a response with a bad status does.
    #[inline(always)]
    fn failure_in(_value: &Self::Ok) -> Option<ApplicationFailure> {
        None
    }

    /// Whether another attempt can be started.
    #[inline(always)]
    fn can_repeat(&self) -> bool {
        true
    }

    /// Drops the arguments when the call ends, as an `async fn` does.
    fn release(&mut self);
}

/// What a driver asks of the user's own code. One closure answers all of them, which keeps the
/// expansion and its types small.
pub enum Question<'a, T, E> {
    /// Is this value a failure after all?
    Ok(&'a T),
    /// Does the pattern at this position in `do_not_retry` match?
    Listed(usize, &'a E),
    /// What does `retry_if` or the classifier say?
    Filter(&'a E),
    /// A retry is about to wait.
    Retrying(&'a RetryEvent<'a, E>),
    /// Put the error that stands for this in the slot.
    Aborted(&'a Aborted, &'a mut Option<E>),
}

/// A class for the attempt, or `None` for no opinion.
pub type Answer = Option<FailureClass>;

/// [`Operation::ask`] with the operation's type erased, so that functions with the same result
/// type share their code for failures.
pub(crate) type Ask<'a, T, E> = &'a mut dyn FnMut(Question<'_, T, E>) -> Answer;

pub(super) fn no_answer<T, E>(_: Question<'_, T, E>) -> Answer {
    None
}
