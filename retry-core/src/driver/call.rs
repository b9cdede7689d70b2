//! The futures that a call returns.

use std::fmt;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};
use std::time::Duration;

use pin_project_lite::pin_project;

use super::error_form::{Detail, Plain};
use super::future::Driver;
use super::once::{AttemptError, describe_cut, poll_once};
use super::operation::{Operation, Rejected};
use super::options_slot::OptionsSlot;
use crate::error::RetryError;
use crate::options::RetryOptions;
use crate::policy::{InvalidOptions, RetryPolicy};
use crate::scope::current_deadline;
use crate::session::{Attempt, Slot};
use crate::time::{Clock, SleepSlot, after};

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

pub trait Sealed {}

impl<O, F, S, K, W> Sealed for Driver<O, F, S, K, W> {}

type OkOf<C> = <<C as Call>::Output as Outcome>::Ok;
type ErrorOf<C> = <<C as Call>::Output as Outcome>::Error;

/// One call of a retried function, with its arguments. Name it to accept any such call:
/// `Retry<impl Call<Output = Result<T, E>>>`. Only this library can implement it.
///
/// ```
/// use method_retry::{Call, Retry};
///
/// async fn attempts_of<T, E>(call: Retry<impl Call<Output = Result<T, E>>>) -> Option<u32> {
///     call.detailed().await.err().map(|error| error.attempts())
/// }
/// ```
pub trait Call: Sealed {
    /// The function's own result.
    type Output: Outcome;

    #[doc(hidden)]
    fn __poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output>;

    #[doc(hidden)]
    fn __poll_detailed(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        overrides: &Option<RetryOptions>,
    ) -> Poll<Result<OkOf<Self>, RetryError<ErrorOf<Self>>>>;

    #[doc(hidden)]
    fn __poll_once(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        attempt: Attempt,
    ) -> Poll<Result<OkOf<Self>, AttemptError<ErrorOf<Self>>>>;

    #[doc(hidden)]
    fn __describe_cut(&mut self, number: u32) -> AttemptError<()>;

    #[doc(hidden)]
    fn __policy(&self, overrides: Option<&RetryOptions>) -> Result<RetryPolicy, InvalidOptions>;
}

#[expect(clippy::inline_always, reason = "or LLVM optimises each function's body once more")]
impl<O, F, S, K, W> Call for Driver<O, F, S, K, W>
where
    O: Operation<Started = F>,
    F: Future<Output = O::Finished>,
    S: OptionsSlot,
    K: Slot<Result<Rejected<O>, O::Error>>,
    W: SleepSlot,
{
    type Output = Result<O::Ok, O::Error>;

    #[inline(always)]
    fn __poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.drive(cx, (), Plain)
    }

    #[inline(always)]
    fn __poll_detailed(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        overrides: &Option<RetryOptions>,
    ) -> Poll<Result<O::Ok, RetryError<O::Error>>> {
        self.drive(cx, overrides, Detail)
    }

    fn __poll_once(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        attempt: Attempt,
    ) -> Poll<Result<O::Ok, AttemptError<O::Error>>> {
        poll_once(self.parts(), cx, attempt)
    }

    fn __describe_cut(&mut self, number: u32) -> AttemptError<()> {
        describe_cut(self.operation.as_mut().expect("the call has ended"), number)
    }

    fn __policy(&self, overrides: Option<&RetryOptions>) -> Result<RetryPolicy, InvalidOptions> {
        self.pacer.options.sources(O::ANNOTATION, overrides).policy(O::VARIANT_NAME)
    }
}

pin_project! {
    /// The future of an annotated `async fn`. It gives the function's own result, with the last
    /// attempt's error. Dropping it stops the attempt or the wait at once.
    ///
    /// ```
    /// use method_retry::{RetryOptions, method_retry};
    ///
    /// #[method_retry(initial_interval_secs = 1)]
    /// async fn answer() -> std::io::Result<u32> {
    ///     Ok(42)
    /// }
    ///
    /// # #[tokio::main] async fn main() -> std::io::Result<()> {
    /// let once = RetryOptions::builder().maximum_attempts(1).build();
    /// assert_eq!(answer().await?, answer().with_options(&once).await?);
    /// # Ok(()) }
    /// ```
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct Retry<C> {
        #[pin]
        call: C,
    }
}

impl<C: Call> Retry<C> {
    #[inline]
    pub(crate) fn new(call: C) -> Self {
        Self { call }
    }

    /// Overrides the policy for this call: each field that `options` sets wins.
    #[inline]
    pub fn with_options(self, options: &RetryOptions) -> Detailed<C> {
        self.detailed().with_options(options)
    }

    /// Makes the error a [`RetryError`], which says why the call gave up.
    #[inline]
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

impl<T, E, C: Call<Output = Result<T, E>>> Retry<C> {
    /// Runs exactly one attempt, for a workflow engine that schedules the others.
    ///
    /// The body's `attempt = …` reports `number` and `timeout`, but nothing cuts it. The timeout
    /// is a deadline for the calls inside.
    ///
    /// Run-time options, `retry_while`, `hedge` and `on_retry` play no part: read them from
    /// [`policy`](Self::policy).
    ///
    /// # Errors
    ///
    /// The body's error, classified.
    pub async fn once(self, number: u32, timeout: Option<Duration>) -> Result<T, AttemptError<E>> {
        let deadline = timeout.map(|timeout| after(Clock::System.now(), timeout));
        let attempt = Attempt::new(number, deadline, current_deadline(), Clock::System);
        let mut call = pin!(self.call);
        poll_fn(|cx| call.as_mut().__poll_once(cx, attempt)).await
    }

    /// How attempt `number` would be classified if the engine cut it. It runs the annotation's
    /// filters and not the body. The class is `TimedOut` if they have nothing to say. As with
    /// [`once`](Self::once), the names in `do_not_retry` are left to [`AttemptError::is_named`].
    pub fn if_cut(&mut self, number: u32) -> AttemptError<()> {
        self.call.__describe_cut(number)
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
    #[inline]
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
        this.call.__poll_detailed(cx, this.overrides)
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
