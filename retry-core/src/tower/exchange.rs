//! One request on its way through the layer.

use tower::Service;

use super::request::RetryRequest;
use super::sending::{Sending, Sent};
use crate::driver::Operation;
use crate::failure::{ByFailure, Failure, Inspect, Inspector};
use crate::options::{Annotation, Keys};
use crate::session::{Attempt, Check, Failed, Hooks};

pub(super) struct Exchange<S, R, Tethers = ()> {
    /// Ready for the first attempt. Later ones use clones.
    pub(super) service: S,
    /// What the next attempt sends.
    pub(super) request: Option<R>,
    /// In a layer that hedges, a tether to the body of each copy. Otherwise `()`.
    pub(super) tethers: Tethers,
}

impl<S, R, Tethers: Default> Exchange<S, R, Tethers> {
    #[inline]
    pub(super) fn new(service: S, request: R) -> Self {
        Self { service, request: Some(request), tethers: Tethers::default() }
    }
}

impl<S, R, Tethers> Operation for Exchange<S, R, Tethers>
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
            Sending::when_ready(self.service.clone(), request)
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

impl<S, R, Tethers> Hooks<S::Error> for Exchange<S, R, Tethers>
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

impl<S, R: RetryRequest<T>, T, E, Tethers> Check<T, E> for Exchange<S, R, Tethers> {
    type Rejected = T;

    #[inline]
    fn check(&mut self, result: Result<T, E>) -> Result<T, Failed<T, E>> {
        Failed::check_response(result, R::failure_in)
    }

    fn give_back(response: T) -> T {
        response
    }
}
