//! What the layer needs to know of a request.

use http::{HeaderMap, StatusCode};

use super::replay::{ReplayBody, copy_request};
use super::tether::Tether;
use crate::failure::{ApplicationFailure, Facts, Failure};
use crate::options::RetryOptions;
use crate::protocol::http::StatusError;

/// A request that the layer can retry, and how to judge its `Response`.
pub trait RetryRequest<Response>: Sized {
    /// A copy for a later attempt, or `None` if the request must be sent only once.
    fn replay(&self) -> Option<Self>;

    /// Options that override the layer's for this request.
    fn retry_options(&self) -> Option<&RetryOptions> {
        None
    }

    /// The failure that a response stands for, or `None` for a success. When the call gives up,
    /// the response is returned all the same.
    fn failure_in(_response: &Response) -> Option<ApplicationFailure> {
        None
    }

    /// Whether this copy can still be sent. If so, it stays that way. See `ReplayBody::hold`.
    #[doc(hidden)]
    fn hold(&self) -> bool {
        true
    }

    /// This copy is about to be sent in place of the earlier ones.
    #[doc(hidden)]
    fn take_over(&self) {}

    /// Tethers the body, if copies that are sent at once would share it.
    #[doc(hidden)]
    fn tether(&mut self) -> Option<Tether> {
        None
    }
}

/// An extension that lets the layer repeat an HTTP request whatever its method, as when the
/// request has an idempotency key.
#[derive(Clone, Copy, Debug)]
pub struct Idempotent;

impl<B: Clone, R> RetryRequest<http::Response<R>> for http::Request<B> {
    fn replay(&self) -> Option<Self> {
        is_idempotent(self).then(|| self.clone())
    }

    fn retry_options(&self) -> Option<&RetryOptions> {
        self.extensions().get()
    }

    fn failure_in(response: &http::Response<R>) -> Option<ApplicationFailure> {
        failure_in(response.status(), response.headers())
    }
}

impl<R> RetryRequest<http::Response<R>> for http::Request<ReplayBody> {
    fn replay(&self) -> Option<Self> {
        is_idempotent(self).then(|| copy_request(self))?
    }

    fn retry_options(&self) -> Option<&RetryOptions> {
        self.extensions().get()
    }

    fn failure_in(response: &http::Response<R>) -> Option<ApplicationFailure> {
        failure_in(response.status(), response.headers())
    }

    fn hold(&self) -> bool {
        self.body().hold()
    }

    fn take_over(&self) {
        self.body().take_over();
    }

    fn tether(&mut self) -> Option<Tether> {
        Some(self.body_mut().tether())
    }
}

fn is_idempotent<B>(request: &http::Request<B>) -> bool {
    request.method().is_idempotent() || request.extensions().get::<Idempotent>().is_some()
}

/// reqwest does not show a request's extensions, so only the method decides. A streaming body is
/// sent once.
#[cfg(feature = "reqwest")]
impl RetryRequest<reqwest::Response> for reqwest::Request {
    fn replay(&self) -> Option<Self> {
        self.method().is_idempotent().then(|| self.try_clone())?
    }

    fn failure_in(response: &reqwest::Response) -> Option<ApplicationFailure> {
        failure_in(response.status(), response.headers())
    }
}

#[inline]
fn failure_in(status: StatusCode, headers: &HeaderMap) -> Option<ApplicationFailure> {
    let error = StatusError::check(status, headers).err()?;
    let reason = status.canonical_reason().unwrap_or_default();
    Some(ApplicationFailure::with_flags(error.failure_type(), reason, Facts::of(&error).flags))
}
