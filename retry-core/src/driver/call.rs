//! The futures that a call returns.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use super::once::poll_once;
use super::{Attempt, AttemptError, Driver, Keep, Operation, OptionsSlot, Plain, Whole};
use crate::{InvalidOptions, RetryError, RetryOptions, RetryPolicy};

/// A `Result`, under whatever alias.
#[diagnostic::on_unimplemented(
    message = "a function with `#[method_retry]` must return a `Result`, not `{Self}`",
    label = "write `Result<{Self}, YourError>`",
    note = "an `Err` is what tells the policy that an attempt failed"
)]
pub trait Outcome {
    type Ok;
    type Error;
}

#[diagnostic::do_not_recommend]
impl<T, E> Outcome for Result<T, E> {
    type Ok = T;
    type Error = E;
}

type OkOf<C> = <<C as Call>::Output as Outcome>::Ok;
type ErrorOf<C> = <<C as Call>::Output as Outcome>::Error;

/// One call of a retried function, with its arguments. Name it to accept any such call:
/// `Retry<impl Call<Output = Result<T, E>>>`. Only this library implements it.
pub trait Call {
    /// The function's own result.
    type Output: Outcome;

    #[doc(hidden)]
    fn __poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output>;

    #[doc(hidden)]
    fn __poll_detailed(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        overrides: Option<&RetryOptions>,
    ) -> Poll<Result<OkOf<Self>, RetryError<ErrorOf<Self>>>>;

    #[doc(hidden)]
    fn __poll_once(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        attempt: Attempt,
    ) -> Poll<Result<OkOf<Self>, AttemptError<ErrorOf<Self>>>>;

    #[doc(hidden)]
    fn __policy(&self, overrides: Option<&RetryOptions>) -> Result<RetryPolicy, InvalidOptions>;
}

impl<O, F, K, S> Call for Driver<O, F, K, S>
where
    O: Operation<Started = F>,
    F: Future<Output = O::Finished>,
    K: Keep<O::Error>,
    S: OptionsSlot,
{
    type Output = Result<O::Ok, O::Error>;

    #[inline(always)]
    fn __poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.drive::<Plain>(cx, None)
    }

    #[inline(always)]
    fn __poll_detailed(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        overrides: Option<&RetryOptions>,
    ) -> Poll<Result<O::Ok, RetryError<O::Error>>> {
        self.drive::<Whole>(cx, overrides)
    }

    fn __poll_once(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        attempt: Attempt,
    ) -> Poll<Result<O::Ok, AttemptError<O::Error>>> {
        poll_once(self.parts(), cx, attempt)
    }

    fn __policy(&self, overrides: Option<&RetryOptions>) -> Result<RetryPolicy, InvalidOptions> {
        self.layers(overrides).policy(Self::abilities())
    }
}

pin_project! {
    /// The future of an annotated `async fn`. It gives the function's own result, with the last
    /// attempt's error. Dropping it stops the attempt or the wait at once.
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct Retry<C> {
        #[pin]
        pub(super) call: C,
    }
}

impl<C: Call> Retry<C> {
    #[inline(always)]
    pub(crate) fn new(call: C) -> Self {
        Self { call }
    }

    /// Overrides the policy for this call: each field that `options` sets wins.
    #[inline(always)]
    pub fn with_options(self, options: &RetryOptions) -> Detailed<C> {
        self.detailed().with_options(options)
    }

    /// Makes the error a [`RetryError`], which says why the call gave up.
    #[inline(always)]
    pub fn detailed(self) -> Detailed<C> {
        Detailed { call: self.call, overrides: None }
    }

    /// The merged policy of this call, without running it.
    ///
    /// # Errors
    ///
    /// The error with which the call would fail before its first attempt.
    pub fn policy(&self) -> Result<RetryPolicy, InvalidOptions> {
        self.call.__policy(None)
    }
}

impl<C: Call> Future for Retry<C> {
    type Output = C::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<C::Output> {
        self.project().call.__poll(cx)
    }
}

pin_project! {
    /// The future of a call whose error is a [`RetryError`].
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct Detailed<C> {
        #[pin]
        call: C,
        overrides: Option<RetryOptions>,
    }
}

impl<C: Call> Detailed<C> {
    /// Overrides the policy for this call, above any earlier override.
    #[inline(always)]
    pub fn with_options(self, options: &RetryOptions) -> Self {
        let overrides = match self.overrides {
            Some(earlier) => earlier.merge(options),
            None => options.clone(),
        };
        Self { call: self.call, overrides: Some(overrides) }
    }

    /// The merged policy of this call, without running it.
    ///
    /// # Errors
    ///
    /// The error with which the call would fail before its first attempt.
    pub fn policy(&self) -> Result<RetryPolicy, InvalidOptions> {
        self.call.__policy(self.overrides.as_ref())
    }
}

impl<C: Call> Future for Detailed<C> {
    type Output = Result<OkOf<C>, RetryError<ErrorOf<C>>>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        this.call.__poll_detailed(cx, this.overrides.as_ref())
    }
}

impl<C> fmt::Debug for Retry<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Retry").finish_non_exhaustive()
    }
}

impl<C> fmt::Debug for Detailed<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Detailed").field("overrides", &self.overrides)).finish_non_exhaustive()
    }
}
