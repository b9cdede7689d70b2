//! A closure whose attempts borrow mutable state.
//!
//! An `AsyncFnMut` could borrow it directly, but rustc cannot prove such a call `Send` once the
//! closure or the state holds a reference. So each attempt gets the borrow by value, in a guard.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, PoisonError};

use super::call::{Call, Detailed, Retry};
use super::closure::ByFlags;
use super::future::Driver;
use super::operation::Operation;
use crate::failure::Failure;
use crate::options::{Annotation, Keys, RetryOptions};
use crate::session::{Attempt, Kept, ParkedSlot};

/// As [`retry`](crate::retry), and lends `state` to each attempt, which sees what the earlier ones
/// changed. The future is `Send` if the state, the closure and its future are.
///
/// ```
/// use std::time::Duration;
/// use method_retry::{RetryOptions, retry_with};
/// use tokio::net::TcpListener;
///
/// # #[tokio::main] async fn main() -> std::io::Result<()> {
/// let options = RetryOptions::builder().initial_interval(Duration::from_millis(1)).build();
/// let mut addresses = vec!["127.0.0.1:0", "no port"];
/// let listener = retry_with(&options, &mut addresses, |mut addresses| async move {
///     addresses.rotate_left(1);
///     TcpListener::bind(addresses[0]).await
/// });
/// assert!(listener.await?.local_addr()?.ip().is_loopback());
/// # Ok(()) }
/// ```
///
/// # Panics
///
/// If an attempt has put its [`Lent`] where it is still alive when the next attempt starts.
#[inline]
pub fn retry_with<'a, S, T, E, F, Fut>(
    options: &RetryOptions,
    state: &'a mut S,
    operation: F,
) -> Detailed<impl Call<Output = Result<T, E>> + use<'a, S, T, E, F, Fut>>
where
    S: ?Sized,
    E: Failure,
    F: FnMut(Lent<'a, S>) -> Fut,
    Fut: Future<Output = Result<T, E>>,
{
    let lending = Lending { operation, hooks: ByFlags, home: Arc::new(Mutex::new(Some(state))) };
    let driver = Driver::<_, _, _, Kept<(), ParkedSlot<E>>, ()>::new(lending, options.clone());
    Retry::new(driver).detailed()
}

/// Where the borrow is between attempts.
type Home<'a, S> = Arc<Mutex<Option<&'a mut S>>>;

/// The state of [`retry_with`], for one attempt. It derefs to the state.
pub struct Lent<'a, S: ?Sized> {
    /// `None` only as it is dropped.
    state: Option<&'a mut S>,
    home: Home<'a, S>,
}

impl<S: ?Sized> Deref for Lent<'_, S> {
    type Target = S;

    fn deref(&self) -> &S {
        self.state.as_ref().expect("it is held until the drop")
    }
}

impl<S: ?Sized> DerefMut for Lent<'_, S> {
    fn deref_mut(&mut self) -> &mut S {
        self.state.as_mut().expect("it is held until the drop")
    }
}

impl<S: ?Sized> Drop for Lent<'_, S> {
    fn drop(&mut self) {
        *self.home.lock().unwrap_or_else(PoisonError::into_inner) = self.state.take();
    }
}

impl<S: ?Sized + fmt::Debug> fmt::Debug for Lent<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

struct Lending<'a, S: ?Sized, F> {
    operation: F,
    hooks: ByFlags,
    home: Home<'a, S>,
}

impl<'a, S, T, E, F, Fut> Operation for Lending<'a, S, F>
where
    S: ?Sized,
    E: Failure,
    F: FnMut(Lent<'a, S>) -> Fut,
    Fut: Future<Output = Result<T, E>>,
{
    type Ok = T;
    type Error = E;
    type Hooks = ByFlags;
    type Started = Fut;
    type Finished = Result<T, E>;

    const ANNOTATION: &'static Annotation = &Annotation::of_type::<F>(&Keys::NONE);

    fn hooks(&mut self) -> &mut ByFlags {
        &mut self.hooks
    }

    fn start(&mut self, _: Attempt) -> Fut {
        let state = self.home.lock().unwrap_or_else(PoisonError::into_inner).take();
        assert!(state.is_some(), "an earlier attempt of `retry_with` still holds its `Lent` state");
        (self.operation)(Lent { state, home: self.home.clone() })
    }

    fn finish(&mut self, result: Result<T, E>) -> Result<T, E> {
        result
    }
}
