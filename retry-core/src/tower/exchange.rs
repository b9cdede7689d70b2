//! One request on its way through the layer.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;
use tower::Service;

use super::request::RetryRequest;
use super::tether::Tether;
use crate::driver::{Copies, Detail, Driver, Hedgeable, Hedged, Operation};
use crate::error::RetryError;
use crate::failure::{ByFailure, Failure, Inspect, Inspector};
use crate::hedge::Hedge;
use crate::options::{Annotation, Keys, RetryOptions};
use crate::policy::StopReason;
use crate::session::{Attempt, Check, Failed, Hooks};
use crate::time::{BoxedSleep, InlineSleep};

type Exchanges<S, R, F, T, E> =
    Driver<Exchange<S, R>, Sending<S, R, F>, RetryOptions, Option<Result<T, E>>, BoxedSleep>;

type HedgedExchanges<S, R, F, Answer> = Driver<
    Hedged<Exchange<S, R, Tethers>, Hedge, Option<Answer>, InlineSleep>,
    Copies<Sending<S, R, F>, Answer, Option<Answer>, InlineSleep>,
    RetryOptions,
    Option<Answer>,
    BoxedSleep,
>;

pin_project! {
    #[project = DriversProjection]
    enum Drivers<S, R, F, T, E> {
        Plain { #[pin] driver: Exchanges<S, R, F, T, E> },
        // Boxed, so that a layer with no hedge has no room for one in its futures.
        Hedged { driver: Pin<Box<HedgedExchanges<S, R, F, Result<T, E>>>> },
    }
}

pin_project! {
    /// The future of a request to a [`RetryService`](super::RetryService).
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct ResponseFuture<S, R, F, T, E> {
        #[pin]
        driver: Drivers<S, R, F, T, E>,
        overrides: Option<RetryOptions>,
    }
}

impl<S, R> ResponseFuture<S, R, S::Future, S::Response, S::Error>
where
    S: Service<R, Error: Failure> + Clone,
    R: RetryRequest<S::Response>,
{
    #[inline]
    pub(super) fn new(
        service: S,
        request: R,
        options: RetryOptions,
        hedge: Option<&Hedge>,
    ) -> Self {
        let overrides = request.retry_options().cloned();
        let driver = match hedge {
            None => {
                Drivers::Plain { driver: Driver::new(Exchange::new(service, request), options) }
            }
            Some(hedge) => Drivers::Hedged {
                driver: out_of_line(|| {
                    let exchange = Exchange::new(service, request);
                    Box::pin(Driver::new(Hedged::new(exchange, Some(hedge.clone())), options))
                }),
            },
        };
        Self { driver, overrides }
    }
}

impl<S, R, F, T, E> Future for ResponseFuture<S, R, F, T, E>
where
    S: Service<R, Response = T, Error = E, Future = F> + Clone,
    R: RetryRequest<T>,
    F: Future<Output = Result<T, E>>,
    E: Failure,
{
    type Output = Result<T, RetryError<E>>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        let overrides = &*this.overrides;
        match this.driver.project() {
            DriversProjection::Plain { driver } => driver.drive(cx, overrides, Detail),
            DriversProjection::Hedged { driver } => {
                out_of_line(|| driver.as_mut().drive(cx, overrides, Detail))
            }
        }
    }
}

impl<S, R, F, T, E> fmt::Debug for ResponseFuture<S, R, F, T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResponseFuture").finish_non_exhaustive()
    }
}

/// Keeps the code for hedging from slowing a layer that has no hedge.
#[cold]
#[inline(never)]
fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// The error of a service that can take no more requests.
pub(super) fn unavailable<E: Failure>(error: E) -> RetryError<E> {
    RetryError::failed(StopReason::NonRetryable, 0, error, ByFailure::INSPECTOR)
}

/// A tether to the body of each copy of a hedged attempt, if the request streams one.
type Tethers = Option<[Tether; 2]>;

struct Exchange<S, R, Extra = ()> {
    /// Ready for the first attempt. Later ones use clones.
    service: S,
    /// What the next attempt sends.
    request: Option<R>,
    /// [`Tethers`] if the layer hedges, and otherwise `()`.
    tethers: Extra,
}

impl<S, R, Extra: Default> Exchange<S, R, Extra> {
    #[inline]
    fn new(service: S, request: R) -> Self {
        Self { service, request: Some(request), tethers: Extra::default() }
    }
}

impl<S, R, Extra> Operation for Exchange<S, R, Extra>
where
    S: Service<R, Error: Failure> + Clone,
    R: RetryRequest<S::Response>,
{
    type Ok = S::Response;
    type Error = S::Error;
    type Hooks = Self;
    type Started = Sending<S, R, S::Future>;
    type Finished = Sent<S::Response, S::Error>;

    const ANNOTATION: &'static Annotation = &Annotation::of_type::<S>(&Keys::NONE);

    #[inline]
    fn hooks(&mut self) -> &mut Self {
        self
    }

    #[inline]
    fn start(&mut self, attempt: Attempt) -> Self::Started {
        let request = self.request.take().expect("a request is not sent again without a copy");
        request.take_over();
        self.request = request.replay();
        if attempt.number() == 1 {
            Sending::Called { future: self.service.call(request) }
        } else {
            Sending::Waiting { call: Some(Box::new((self.service.clone(), request))) }
        }
    }

    #[inline]
    fn finish(&mut self, Sent { result, broken }: Self::Finished) -> Result<S::Response, S::Error> {
        if broken {
            self.request = None;
        }
        result
    }
}

impl<S, R> Hedgeable for Exchange<S, R, Tethers>
where
    S: Service<R, Error: Failure> + Clone,
    R: RetryRequest<S::Response>,
{
    fn start_first(&mut self, attempt: Attempt) -> Self::Started {
        let first = self.request.as_mut().and_then(R::tether);
        let sending = self.start(attempt);
        let second = self.request.as_mut().and_then(R::tether);
        self.tethers = first.zip(second).map(Into::into);
        sending
    }

    fn can_copy(&self) -> bool {
        self.request.is_some()
    }

    fn start_copy(&mut self, _: Attempt) -> Option<Self::Started> {
        let request = self.request.as_ref()?.replay()?;
        Some(Sending::Waiting { call: Some(Box::new((self.service.clone(), request))) })
    }

    fn cut_off(&self, copy: usize) {
        if let Some(tethers) = &self.tethers {
            tethers[copy].cut();
        }
    }

    fn is_cut_off(&self, copy: usize) -> bool {
        self.tethers.as_ref().is_some_and(|tethers| tethers[copy].is_cut())
    }
}

impl<S, R, Extra> Hooks<S::Error> for Exchange<S, R, Extra>
where
    S: Service<R, Error: Failure>,
    R: RetryRequest<S::Response>,
{
    fn inspector(&self) -> Inspector<S::Error> {
        ByFailure::INSPECTOR
    }

    fn can_repeat(&self) -> bool {
        self.request.as_ref().is_some_and(R::hold)
    }
}

impl<S, R: RetryRequest<T>, T, E, Extra> Check<T, E> for Exchange<S, R, Extra> {
    type Rejected = T;

    #[inline]
    fn check(&mut self, result: Result<T, E>) -> Result<T, Failed<T, E>> {
        Failed::check_response(result, R::failure_in)
    }

    fn give_back(response: T) -> T {
        response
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

    #[inline]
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
