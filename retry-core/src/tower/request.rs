//! What the layer needs to know of a request.

use http::{HeaderMap, StatusCode};

use crate::protocol::http::StatusError;
use crate::{FailureClass, RetryOptions};

/// A request that the layer can retry, and how to judge its `Response`.
pub trait RetryRequest<Response>: Sized {
    /// A copy for a later attempt, or `None` if the request must be sent only once.
    fn replay(&self) -> Option<Self>;

    /// Options that override the layer's for this request.
    fn retry_options(&self) -> Option<&RetryOptions> {
        None
    }

    /// The class of a response that is a failure to retry, or `None` to return it as it is.
    fn classify(_response: &Response) -> Option<FailureClass> {
        None
    }
}

/// An extension that lets the layer repeat an HTTP request whatever its method, as when the
/// request has an idempotency key.
#[derive(Clone, Copy, Debug)]
pub struct Idempotent;

impl<B: Clone, R> RetryRequest<http::Response<R>> for http::Request<B> {
    fn replay(&self) -> Option<Self> {
        let safe = self.method().is_idempotent() || self.extensions().get::<Idempotent>().is_some();
        safe.then(|| self.clone())
    }

    fn retry_options(&self) -> Option<&RetryOptions> {
        self.extensions().get()
    }

    fn classify(response: &http::Response<R>) -> Option<FailureClass> {
        classify(response.status(), response.headers())
    }
}

/// reqwest does not show a request's extensions, so only the method decides. A streaming body is
/// sent once.
#[cfg(feature = "reqwest")]
impl RetryRequest<reqwest::Response> for reqwest::Request {
    fn replay(&self) -> Option<Self> {
        self.method().is_idempotent().then(|| self.try_clone())?
    }

    fn classify(response: &reqwest::Response) -> Option<FailureClass> {
        classify(response.status(), response.headers())
    }
}

#[inline]
fn classify(status: StatusCode, headers: &HeaderMap) -> Option<FailureClass> {
    let error = StatusError::check(status, headers).err()?;
    Some(FailureClass::of(&error)).filter(|class| !class.is_final())
}
