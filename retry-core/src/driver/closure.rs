//! Retries for code with no annotation.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::time::Duration;

use super::blocking::block;
use super::call::{Call, Detailed, Retry};
use super::error_form::Detail;
use super::future::Driver;
use super::operation::Operation;
use crate::error::{Aborted, RetryError};
use crate::failure::{ByFailure, ByRegistry, Failure, FailureClass, Inspect, Inspector};
use crate::options::{Annotation, Keys, RetryOptions};
use crate::session::{AcceptsEveryValue, Attempt, Check, Failed, Hooks, Kept, ParkedSlot, Slot};

/// Calls `operation` until its future succeeds or `options` say to stop.
///
/// `options` must be a whole policy, so they need an `initial_interval`. The future does not
/// borrow them.
///
/// ```
/// use std::time::Duration;
/// use method_retry::{RetryOptions, retry};
///
/// # #[tokio::main] async fn main() -> std::io::Result<()> {
/// let options = RetryOptions::builder().initial_interval(Duration::from_millis(100)).build();
/// let listener = retry(&options, || tokio::net::TcpListener::bind("127.0.0.1:0")).await?;
/// # Ok(()) }
/// ```
#[inline]
pub fn retry<T, E, F, Fut>(
    options: &RetryOptions,
    operation: F,
) -> Detailed<impl Call<Output = Result<T, E>> + use<T, E, F, Fut>>
where
    E: Failure,
    F: FnMut() -> Fut,
    Fut: Future<Output = Result<T, E>>,
{
    run::<Kept<(), ParkedSlot<E>>, _, _, _, _, _>(options, operation, ByFlags)
}

/// As [`retry`], for any error. `classify` returns a `bool` or a [`FailureClass`], in place of a
/// protocol's default. It cannot lift a veto.
///
/// ```
/// use std::time::Duration;
/// use method_retry::{RetryOptions, retry_if};
///
/// # #[tokio::main] async fn main() {
/// let options = RetryOptions::builder().initial_interval(Duration::from_millis(1)).build();
/// let call = retry_if(&options, || async { Err::<(), _>("no such user") }, |&it| it == "busy");
/// assert_eq!(call.await.unwrap_err().attempts(), 1);
/// # }
/// ```
#[inline]
pub fn retry_if<T, E, F, Fut, C, R>(
    options: &RetryOptions,
    operation: F,
    classify: C,
) -> Detailed<impl Call<Output = Result<T, E>> + use<T, E, F, Fut, C, R>>
where
    E: Debug + 'static,
    F: FnMut() -> Fut,
    Fut: Future<Output = Result<T, E>>,
    C: FnMut(&E) -> R,
    R: Into<FailureClass>,
{
    run::<Kept<(), Option<E>>, _, _, _, _, _>(options, operation, ByClassifier(classify))
}

/// As [`retry`], and also retries an `Ok` value while `not_ready` holds. When a limit is reached,
/// the last value is returned as it is.
#[inline]
pub fn retry_while<T, E, F, Fut, W>(
    options: &RetryOptions,
    operation: F,
    not_ready: W,
) -> Detailed<impl Call<Output = Result<T, E>> + use<T, E, F, Fut, W>>
where
    E: Failure,
    F: FnMut() -> Fut,
    Fut: Future<Output = Result<T, E>>,
    W: FnMut(&T) -> bool,
{
    run::<Kept<Option<T>, ParkedSlot<E>>, _, _, _, _, _>(
        options,
        operation,
        WhileNotReady(not_ready),
    )
}

/// The blocking twin of [`retry`]. It cannot cut an attempt, so `total_timeout` acts as
/// `expiration`, and `attempt_timeout` is invalid.
///
/// # Errors
///
/// Says why the call gave up, with its last error.
#[inline]
pub fn retry_blocking<T, E: Failure>(
    options: &RetryOptions,
    operation: impl FnMut() -> Result<T, E>,
) -> Result<T, RetryError<E>> {
    run_blocking(options, operation, ByFlags)
}

/// The blocking twin of [`retry_if`].
///
/// # Errors
///
/// Says why the call gave up, with its last error.
#[inline]
pub fn retry_if_blocking<T, E: Debug + 'static, R: Into<FailureClass>>(
    options: &RetryOptions,
    operation: impl FnMut() -> Result<T, E>,
    classify: impl FnMut(&E) -> R,
) -> Result<T, RetryError<E>> {
    run_blocking(options, operation, ByClassifier(classify))
}

/// The blocking twin of [`retry_while`].
///
/// # Errors
///
/// Says why the call gave up, with its last error.
#[inline]
pub fn retry_while_blocking<T, E: Failure>(
    options: &RetryOptions,
    operation: impl FnMut() -> Result<T, E>,
    not_ready: impl FnMut(&T) -> bool,
) -> Result<T, RetryError<E>> {
    run_blocking(options, operation, WhileNotReady(not_ready))
}

#[inline]
fn run<K, T, E, F, Fut, H>(
    options: &RetryOptions,
    operation: F,
    hooks: H,
) -> Detailed<impl Call<Output = Result<T, E>> + use<K, T, E, F, Fut, H>>
where
    K: Slot<Result<H::Rejected, E>>,
    F: FnMut() -> Fut,
    Fut: Future<Output = Result<T, E>>,
    H: Hooks<E> + Check<T, E> + HasKeys,
{
    let closure = Closure::<_, _, T, E, false>::new(operation, hooks);
    Retry::new(Driver::<_, _, _, K, ()>::new(closure, options.clone())).detailed()
}

#[inline]
fn run_blocking<T, E>(
    options: &RetryOptions,
    operation: impl FnMut() -> Result<T, E>,
    hooks: impl Hooks<E> + Check<T, E> + HasKeys,
) -> Result<T, RetryError<E>> {
    let closure = Closure::<_, _, T, E, true>::new(operation, hooks);
    block::<Detail, _, _>(closure, options)
}

pub(super) struct Closure<F, H, T, E, const BLOCKING: bool> {
    operation: F,
    hooks: H,
    result: PhantomData<fn() -> (T, E)>,
}

impl<F, H, T, E, const BLOCKING: bool> Closure<F, H, T, E, BLOCKING> {
    #[inline]
    pub(super) fn new(operation: F, hooks: H) -> Self {
        Self { operation, hooks, result: PhantomData }
    }
}

impl<F, H, T, E, Started, const BLOCKING: bool> Operation for Closure<F, H, T, E, BLOCKING>
where
    F: FnMut() -> Started,
    H: Hooks<E> + Check<T, E> + HasKeys,
{
    type Ok = T;
    type Error = E;
    type Hooks = H;
    type Started = Started;
    type Finished = Result<T, E>;

    const ANNOTATION: &'static Annotation =
        &Annotation::of_type::<F>(&Keys { blocking: BLOCKING, ..H::KEYS });

    #[inline]
    fn hooks(&mut self) -> &mut H {
        &mut self.hooks
    }

    #[inline]
    fn start(&mut self, _: Attempt) -> Started {
        (self.operation)()
    }

    #[inline]
    fn finish(&mut self, result: Result<T, E>) -> Result<T, E> {
        result
    }
}

/// The keys that an attribute with the same code would have.
pub(super) trait HasKeys {
    const KEYS: Keys;
}

pub(super) struct ByFlags;

impl HasKeys for ByFlags {
    const KEYS: Keys = Keys::NONE;
}

impl AcceptsEveryValue for ByFlags {}

impl<E: Failure> Hooks<E> for ByFlags {
    fn inspector(&self) -> Inspector<E> {
        ByFailure::INSPECTOR
    }
}

pub(super) struct ByClassifier<C>(pub(super) C);

impl<C> HasKeys for ByClassifier<C> {
    const KEYS: Keys = Keys { retry_if: true, ..Keys::NONE };
}

impl<C> AcceptsEveryValue for ByClassifier<C> {}

impl<E, C, R> Hooks<E> for ByClassifier<C>
where
    E: Debug + 'static,
    C: FnMut(&E) -> R,
    R: Into<FailureClass>,
{
    fn inspector(&self) -> Inspector<E> {
        ByRegistry::INSPECTOR
    }

    fn classify(&mut self, error: &E, _: u32, hint: Option<Duration>) -> Option<FailureClass> {
        Some(match ((self.0)(error).into(), hint) {
            // A plain "yes" does not hide the server's hint.
            (FailureClass::Retryable, Some(hint)) => FailureClass::RetryAfter(hint),
            (class, _) => class,
        })
    }

    fn convert(&mut self, aborted: &Aborted) -> Option<E> {
        aborted.try_convert()
    }
}

struct WhileNotReady<W>(W);

impl<W> HasKeys for WhileNotReady<W> {
    const KEYS: Keys = Keys { retry_while: true, ..Keys::NONE };
}

impl<E: Failure, W> Hooks<E> for WhileNotReady<W> {
    fn inspector(&self) -> Inspector<E> {
        ByFailure::INSPECTOR
    }
}

impl<T, E, W: FnMut(&T) -> bool> Check<T, E> for WhileNotReady<W> {
    type Rejected = T;

    #[inline]
    fn check(&mut self, result: Result<T, E>) -> Result<T, Failed<T, E>> {
        Failed::check_ready(result, &mut self.0)
    }

    fn give_back(value: T) -> T {
        value
    }
}
