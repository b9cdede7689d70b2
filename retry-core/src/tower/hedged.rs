//! One request on its way through a layer that hedges.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;
use tower::Service;

use super::exchange::Exchange;
use super::request::RetryRequest;
use super::sending::Sending;
use super::tether::Tether;
use crate::driver::{Copies, Detail, Driver, Hedgeable, Hedged, Operation};
use crate::error::RetryError;
use crate::failure::Failure;
use crate::hedge::Hedge;
use crate::options::RetryOptions;
use crate::session::Attempt;
use crate::time::InlineSleep;

/// A tether to the body of each copy of an attempt, if the request streams one.
type Tethers = Option<[Tether; 2]>;

type HedgedDriver<S, R, F, Answer> = Driver<
    Hedged<Exchange<S, R, Tethers>, Hedge, Option<Answer>, InlineSleep>,
    Copies<Sending<S, R, F>, Answer, Option<Answer>, InlineSleep>,
    RetryOptions,
    Option<Answer>,
    (),
>;

pin_project! {
    /// The future of a request to a [`RetryService`](super::RetryService) that hedges.
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct HedgedResponseFuture<S, R, F, T, E> {
        #[pin]
        driver: HedgedDriver<S, R, F, Result<T, E>>,
        overrides: Option<RetryOptions>,
    }
}

impl<S, R> HedgedResponseFuture<S, R, S::Future, S::Response, S::Error>
where
    S: Service<R, Error: Failure> + Clone,
    R: RetryRequest<S::Response>,
{
    #[inline]
    pub(super) fn new(service: S, request: R, options: RetryOptions, hedge: Option<Hedge>) -> Self {
        let overrides = request.retry_options().cloned();
        let hedged = Hedged::new(Exchange::new(service, request), hedge);
        Self { driver: Driver::new(hedged, options), overrides }
    }
}

impl<S, R, F, T, E> Future for HedgedResponseFuture<S, R, F, T, E>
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
        this.driver.drive(cx, &*this.overrides, Detail)
    }
}

impl<S, R, F, T, E> fmt::Debug for HedgedResponseFuture<S, R, F, T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HedgedResponseFuture").finish_non_exhaustive()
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
        Some(Sending::when_ready(self.service.clone(), request))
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
