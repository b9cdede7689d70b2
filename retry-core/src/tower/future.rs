//! The futures that the layer's services return.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;
use tower::Service;

use super::exchange::Exchange;
use super::hedged::Tethers;
use super::request::RetryRequest;
use super::sending::Sending;
use crate::driver::{Copies, Detail, Driver, Hedged};
use crate::error::RetryError;
use crate::failure::Failure;
use crate::hedge::Hedge;
use crate::options::RetryOptions;
use crate::time::InlineSleep;

/// Writes a public future around a private `$driver`, whose `Operation` is made by `$operation`.
macro_rules! response_future {
    ($(#[$doc:meta])* $name:ident($driver:ident), |$exchange:ident $(, $more:ident: $type:ty)?| $operation:expr) => {
        pin_project! {
            $(#[$doc])*
            #[must_use = "futures do nothing unless you `.await` or poll them"]
            pub struct $name<S, R, F, T, E> {
                #[pin]
                driver: $driver<S, R, F, Result<T, E>>,
                overrides: Option<RetryOptions>,
            }
        }

        impl<S, R> $name<S, R, S::Future, S::Response, S::Error>
        where
            S: Service<R, Error: Failure> + Clone,
            R: RetryRequest<S::Response>,
        {
            #[inline]
            pub(super) fn new(service: S, request: R, options: RetryOptions $(, $more: $type)?) -> Self {
                let overrides = request.retry_options().cloned();
                let $exchange = Exchange::new(service, request);
                Self { driver: Driver::new($operation, options), overrides }
            }
        }

        impl<S, R, F, T, E> Future for $name<S, R, F, T, E>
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

        impl<S, R, F, T, E> fmt::Debug for $name<S, R, F, T, E> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

type UnhedgedDriver<S, R, F, Answer> =
    Driver<Exchange<S, R>, Sending<S, R, F>, RetryOptions, Option<Answer>, ()>;

response_future! {
    /// The future of a request to a [`RetryService`](super::RetryService).
    ResponseFuture(UnhedgedDriver), |exchange| exchange
}

type HedgedDriver<S, R, F, Answer> = Driver<
    Hedged<Exchange<S, R, Tethers>, Hedge, Option<Answer>, InlineSleep>,
    Copies<Sending<S, R, F>, Answer, Option<Answer>, InlineSleep>,
    RetryOptions,
    Option<Answer>,
    (),
>;

response_future! {
    /// The future of a request to a [`RetryService`](super::RetryService) that hedges.
    HedgedResponseFuture(HedgedDriver), |exchange, hedge: Option<Hedge>| Hedged::new(exchange, hedge)
}
