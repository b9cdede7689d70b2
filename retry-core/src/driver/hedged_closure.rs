//! Hedging for code with no annotation, and with no retries.

use std::fmt::Debug;
use std::future::poll_fn;
use std::pin::pin;

use super::closure::{ByClassifier, ByFlags, Closure, HasKeys};
use super::hedgeable::Hedgeable;
use super::hedged::Hedged;
use super::operation::Operation;
use crate::failure::{Failure, FailureClass};
use crate::hedge::Hedge;
use crate::policy::Sources;
use crate::session::{Attempt, Check, Hooks, Kept, ParkedSlot, Session, Slot};
use crate::time::{Clock, InlineSleep};

impl Hedge {
    /// Calls `operation`, and once more if its future is slow. It does not retry.
    ///
    /// ```
    /// use method_retry::Hedge;
    ///
    /// # async fn read(key: &str) -> std::io::Result<usize> { Ok(key.len()) }
    /// # #[tokio::main] async fn main() -> std::io::Result<()> {
    /// let hedge = Hedge::new();
    /// for key in ["north", "south"] {
    ///     println!("{}", hedge.run(|| read(key)).await?);
    /// }
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// The first error that is final. Otherwise, once no copy is running, the last one, unless
    /// the other has a longer hint.
    #[inline]
    pub fn run<T, E, F, Fut>(&self, operation: F) -> impl Future<Output = Result<T, E>>
    where
        E: Failure,
        F: FnMut() -> Fut,
        Fut: Future<Output = Result<T, E>>,
    {
        race::<Kept<(), ParkedSlot<E>>, _, _, _, _, _>(self, operation, ByFlags)
    }

    /// As [`run`](Self::run), for any error. `classify` is as in [`retry_if`](crate::retry_if):
    /// `false` makes an error final, so that it ends the other copy.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    #[inline]
    pub fn run_if<T, E, F, Fut, C, R>(
        &self,
        operation: F,
        classify: C,
    ) -> impl Future<Output = Result<T, E>>
    where
        E: Debug + 'static,
        F: FnMut() -> Fut,
        Fut: Future<Output = Result<T, E>>,
        C: FnMut(&E) -> R,
        R: Into<FailureClass>,
    {
        race::<Kept<(), Option<E>>, _, _, _, _, _>(self, operation, ByClassifier(classify))
    }
}

impl<F, H, T, E> Hedgeable for Closure<F, H, T, E, false> where Self: Operation {}

async fn race<K, T, E, F, Fut, H>(hedge: &Hedge, operation: F, hooks: H) -> Result<T, E>
where
    K: Slot<Result<T, E>>,
    F: FnMut() -> Fut,
    Fut: Future<Output = Result<T, E>>,
    H: Hooks<E> + Check<T, E> + HasKeys,
{
    let closure = Closure::<F, H, T, E, false>::new(operation, hooks);
    let mut hedged = Hedged::<_, _, K, InlineSleep>::new(closure, Some(hedge));
    let mut copies = pin!(hedged.start(Attempt::new(1, None, None, Clock::Runtime)));
    poll_fn(|cx| {
        // An empty session is enough to read the scope's stop signal and deadline.
        let session = &mut Session::<()>::default();
        let sources = Sources::new(Closure::<F, H, T, E, false>::ANNOTATION);
        hedged.poll_hedged(copies.as_mut(), cx, session, sources).map(|it| hedged.finish(it))
    })
    .await
}
