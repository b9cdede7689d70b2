//! One request on its way through the layer.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;
use tower::Service;

use super::RetryRequest;
use crate::driver::{Answer, BoxedCut, Driver, Limited, Operation, Question, Whole};
use crate::failure::{ByFailure, Inspect};
use crate::observe::path_of;
use crate::{ApplicationFailure, Attempt, Failure, RetryError, RetryOptions, StopReason};

pin_project! {
    /// The future of a request to a [`RetryService`](super::RetryService).
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct ResponseFuture<S, R, F, E> {
        #[pin]
        driver: Driver<Exchange<S, R>, Limited<Sending<S, R, F>, BoxedCut>, Option<E>, RetryOptions>,
        overrides: Option<RetryOptions>,
    }
}

impl<S, R> ResponseFuture<S, R, S::Future, S::Error>
where
    S: Service<R, Error: Failure> + Clone,
    R: RetryRequest<S::Response>,
{
    #[inline(always)]
    pub(super) fn new(service: S, request: R, options: RetryOptions) -> Self {
        let overrides = request.retry_options().cloned();
        let driver = Driver::new(Exchange { service, request: Some(request) }, options);
        Self { driver, overrides }
    }
}

impl<S, R, F, E> Future for ResponseFuture<S, R, F, E>
where
    S: Service<R, Error = E, Future = F> + Clone,
    R: RetryRequest<S::Response>,
    F: Future<Output = Result<S::Response, E>>,
    E: Failure,
{
    type Output = Result<S::Response, RetryError<E>>;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        this.driver.drive::<Whole>(cx, this.overrides.as_ref())
    }
}

impl<S, R, F, E> fmt::Debug for ResponseFuture<S, R, F, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResponseFuture").finish_non_exhaustive()
    }
}

/// The error of a service that can take no more requests.
pub(super) fn unavailable<E: Failure>(error: E) -> RetryError<E> {
    RetryError::failed(StopReason::NonRetryable, 0, error, ByFailure::AS_ERROR)
}

struct Exchange<S, R> {
    /// Ready for the first attempt. Later ones use clones.
    service: S,
    /// What the next attempt sends.
    request: Option<R>,
}

impl<S, R> Operation for Exchange<S, R>
where
    S: Service<R, Error: Failure> + Clone,
    R: RetryRequest<S::Response>,
{
    type Ok = S::Response;
    type Error = S::Error;
    type Inspect = ByFailure;
    type Started = Limited<Sending<S, R, S::Future>, BoxedCut>;
    type Finished = (Option<Sent<S::Response, S::Error>>, ());

    const ANSWERS: bool = false;
    const NAME: Option<fn() -> &'static str> = Some(path_of::<S>);

    #[inline(always)]
    fn start(&mut self, attempt: Attempt) -> Self::Started {
        let request = self.request.take().expect("polled after completion");
        self.request = request.replay();
        BoxedCut::new(attempt).around(if attempt.number() == 1 {
            Sending::Called { future: self.service.call(request) }
        } else {
            Sending::Waiting { call: Some(Box::new((self.service.clone(), request))) }
        })
    }

    #[inline(always)]
    fn finish(&mut self, (sent, ()): Self::Finished) -> Option<Result<S::Response, S::Error>> {
        let Sent { result, broken } = sent?;
        if broken {
            self.request = None;
        }
        Some(result)
    }

    #[inline(always)]
    fn failure_in(response: &S::Response) -> Option<ApplicationFailure> {
        R::failure_in(response)
    }

    fn ask(&mut self, _: Question<'_, S::Response, S::Error>) -> Answer {
        None
    }

    fn can_repeat(&self) -> bool {
        self.request.is_some()
    }

    #[inline(always)]
    fn release(&mut self) {
        self.request = None;
    }
}

pin_project! {
    /// One attempt. Unlike tower's `Oneshot`, it tells a broken service from a failed request.
    #[project = SendingProjection]
    enum Sending<S, R, F> {
        Waiting { call: Option<Box<(S, R)>> },
        Called { #[pin] future: F },
    }
}

struct Sent<T, E> {
    result: Result<T, E>,
    /// `poll_ready` failed, after which a service must not be used again.
    broken: bool,
}

impl<S: Service<R>, R> Future for Sending<S, R, S::Future> {
    type Output = Sent<S::Response, S::Error>;

    #[inline(always)]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        loop {
            let call = match self.as_mut().project() {
                SendingProjection::Called { future } => {
                    return future.poll(cx).map(|result| Sent { result, broken: false });
                }
                SendingProjection::Waiting { call } => call,
            };
            let (service, _) = &mut **call.as_mut().expect("polled after completion");
            if let Err(error) = ready!(service.poll_ready(cx)) {
                return Poll::Ready(Sent { result: Err(error), broken: true });
            }
            if let Some((mut service, request)) = call.take().map(|call| *call) {
                self.set(Sending::Called { future: service.call(request) });
            }
        }
    }
}
