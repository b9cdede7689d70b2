//! How a request gets a second copy in a layer that hedges.

use tower::Service;

use super::exchange::Exchange;
use super::request::RetryRequest;
use super::sending::Sending;
use super::tether::Tether;
use crate::driver::{Hedgeable, Operation};
use crate::failure::Failure;
use crate::session::Attempt;

/// A tether to the body of each copy of an attempt, if the request streams one.
pub(super) type Tethers = Option<[Tether; 2]>;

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
