//! One attempt of a request.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;
use tower::Service;

use crate::rare::Rare;

pin_project! {
    /// Unlike tower's `Oneshot`, it tells a broken service from a failed request.
    #[project = SendingProjection]
    pub(super) enum Sending<S, R, F> {
        Waiting { call: Rare<Option<Box<(S, R)>>> },
        Called { #[pin] future: F },
    }
}

pub(super) struct Sent<T, E> {
    pub(super) result: Result<T, E>,
    /// `poll_ready` failed, after which a service must not be used again.
    pub(super) broken: bool,
}

impl<S: Service<R>, R> Sending<S, R, S::Future> {
    pub(super) fn when_ready(service: S, request: R) -> Self {
        Self::Waiting { call: Some(Box::new((service, request))).into() }
    }

    /// Calls the service once it is ready, unless it has been called.
    #[cold]
    fn poll_call(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        if let SendingProjection::Waiting { call } = self.as_mut().project() {
            if let Some((service, _)) = call.as_deref_mut() {
                ready!(service.poll_ready(cx))?;
            }
            let (mut service, request) = *call.take().expect("polled after completion");
            self.set(Sending::Called { future: service.call(request) });
        }
        Poll::Ready(Ok(()))
    }
}

impl<S: Service<R>, R> Future for Sending<S, R, S::Future> {
    type Output = Sent<S::Response, S::Error>;

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "out of line, it adds 20 instructions to each poll")]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        loop {
            if let SendingProjection::Called { future } = self.as_mut().project() {
                return future.poll(cx).map(|result| Sent { result, broken: false });
            }
            if let Err(error) = ready!(self.as_mut().poll_call(cx)) {
                return Poll::Ready(Sent { result: Err(error), broken: true });
            }
        }
    }
}
