//! The driver for a loop that the user writes.

use std::fmt::{self, Debug};
use std::future::poll_fn;
use std::mem;
use std::ops::ControlFlow::{self, Break, Continue};
use std::task::Poll;
use std::time::Duration;

use super::blocking::next_attempt;
use super::closure::{ByClassifier, ByFlags};
use super::error_form::Detail;
use super::invocation::Invocation;
use super::pacer::Pacer;
use super::progressed::Progressed;
use crate::error::RetryError;
use crate::failure::{Failure, FailureClass};
use crate::options::{Annotation, Keys, RetryOptions};
use crate::policy::{InvalidOptions, Sources};
use crate::scope::current_deadline;
use crate::session::{Attempt, Caller, Ending, Failed, Hooks, Session};
use crate::time::{Clock, Instant};

static ANNOTATION: Annotation =
    Annotation::new(|| "RetrySession", &Keys { by_hand: true, ..Keys::NONE });

fn sources(options: &RetryOptions) -> Sources<'_> {
    Sources::with_options(&ANNOTATION, options)
}

/// The backoff of a loop that you write yourself, with jitter, hints, budget, scope and events.
///
/// It is `Send` and borrows nothing, and each error may be of another type.
///
/// It does not run the attempts, so it cannot cut one, and a breaker cannot hold back the first.
/// `total_timeout` acts as `expiration`, except that [`reset`](Self::reset) does not move it.
/// `attempt_timeout` has an effect only if the loop applies [`timeout`](Self::timeout).
///
/// ```
/// use std::time::Duration;
/// use method_retry::RetryOptions;
///
/// # #[tokio::main] async fn main() -> anyhow::Result<()> {
/// let options = RetryOptions::builder().initial_interval(Duration::from_millis(100)).build();
/// let mut session = options.session()?;
/// let listener = loop {
///     match tokio::net::TcpListener::bind("127.0.0.1:0").await {
///         Ok(listener) => break listener,
///         Err(error) => session.retry(error).await?,
///     }
/// };
/// session.succeeded();
/// # Ok(()) }
/// ```
#[must_use]
pub struct RetrySession {
    options: RetryOptions,
    session: Session<()>,
    /// `None` from the end of one call until the first failure of the next.
    running: Option<Running>,
    has_progressed: bool,
}

/// The attempt that the loop is making.
#[derive(Clone, Copy)]
struct Running {
    number: u32,
    deadline: Option<Instant>,
}

impl From<Attempt> for Running {
    fn from(attempt: Attempt) -> Self {
        Self { number: attempt.number, deadline: attempt.deadline }
    }
}

impl RetryOptions {
    /// Starts a [`RetrySession`]. Its time limits count from now.
    ///
    /// # Errors
    ///
    /// These options are not a whole, valid policy.
    #[inline]
    pub fn session(&self) -> Result<RetrySession, InvalidOptions> {
        let (sources, mut session) = (sources(self), Session::default());
        let first = if let Some(first) = session.start_at_once(sources) {
            first
        } else {
            sources.validate(&sources.fields())?;
            session.start_unchecked(sources)
        };
        let running = Some(first.into());
        Ok(RetrySession { options: self.clone(), session, running, has_progressed: false })
    }
}

impl RetrySession {
    /// Waits until the next attempt is due. If the future is dropped in its wait, as in a
    /// `select!`, the session takes the next attempt to start there and then.
    ///
    /// # Errors
    ///
    /// Says why there is no next attempt, and gives `error` back. The session then starts afresh,
    /// as after a [success](Self::succeeded).
    pub async fn retry<E: Failure>(&mut self, error: E) -> Result<(), RetryError<E>> {
        self.wait(error, ByFlags).await
    }

    /// As [`retry`](Self::retry), for any error. `class` is a `bool` or a [`FailureClass`], in
    /// place of a protocol's default. It cannot lift a veto.
    ///
    /// # Errors
    ///
    /// As for [`retry`](Self::retry).
    pub async fn retry_as<E: Debug + 'static>(
        &mut self,
        error: E,
        class: impl Into<FailureClass>,
    ) -> Result<(), RetryError<E>> {
        self.wait(error, always(class.into())).await
    }

    /// The blocking twin of [`retry`](Self::retry).
    ///
    /// # Errors
    ///
    /// As for [`retry`](Self::retry).
    pub fn retry_blocking<E: Failure>(&mut self, error: E) -> Result<(), RetryError<E>> {
        self.sleep(error, ByFlags)
    }

    /// The blocking twin of [`retry_as`](Self::retry_as).
    ///
    /// # Errors
    ///
    /// As for [`retry`](Self::retry).
    pub fn retry_as_blocking<E: Debug + 'static>(
        &mut self,
        error: E,
        class: impl Into<FailureClass>,
    ) -> Result<(), RetryError<E>> {
        self.sleep(error, always(class.into()))
    }

    /// Tells the budget of a success, and starts afresh. The time limits then count from the next
    /// failure, so a session may lie idle.
    #[inline]
    pub fn succeeded(&mut self) {
        self.session.after_success(sources(&self.options));
        self.end_call();
    }

    /// Makes the next failure count as the first: the wait, the attempt limit and `expiration`
    /// start again. `total_timeout` does not, and the budget is told nothing.
    pub fn reset(&mut self) {
        self.has_progressed = true;
    }

    /// The number of the attempt that the loop is making, from 1.
    #[must_use]
    pub fn attempt_number(&self) -> u32 {
        self.running.map_or(1, |it| it.number)
    }

    /// The time left for this attempt, as [`Attempt::timeout`] gives it, for the loop to apply.
    #[must_use]
    pub fn timeout(&self) -> Option<Duration> {
        let Running { number, deadline } = self.running.unwrap_or_else(|| {
            Session::<()>::default().start_unchecked(sources(&self.options)).into()
        });
        Attempt::new(number, deadline, current_deadline(), Clock::Runtime).timeout()
    }

    async fn wait<E>(&mut self, error: E, hooks: impl Hooks<E>) -> Result<(), RetryError<E>> {
        let mut hooks = Progressed { hooks, has_progressed: mem::take(&mut self.has_progressed) };
        let mut pacer = Pacer::new(self.options.clone());
        pacer.state.session = self.session.take_as();
        let mut waiting = Waiting { owner: self, pacer };
        let (invocation, mut error) = (Invocation::new(&ANNOTATION, (), Detail), Some(error));
        let next = poll_fn(|cx| {
            let (pacer, hooks) = (&mut waiting.pacer, &mut hooks);
            match error.take().map(Failed::Error) {
                Some(failed) => pacer.end_or_wait(cx, invocation, hooks, failed).map(Break),
                None => match pacer.poll_turn(cx, invocation, hooks, Session::next_turn) {
                    Continue(attempt) => Poll::Ready(Continue(attempt)),
                    Break(ending) => ending.map(Break),
                },
            }
        })
        .await;
        waiting.owner.resume(&mut waiting.pacer.state.session, next)
    }

    fn sleep<E>(&mut self, error: E, hooks: impl Hooks<E>) -> Result<(), RetryError<E>> {
        let hooks = &mut Progressed { hooks, has_progressed: mem::take(&mut self.has_progressed) };
        let mut session = self.session.take_as();
        let caller = Caller { sources: sources(&self.options), hooks, is_detailed: true };
        let next = next_attempt(&mut session, caller, Some(Failed::Error(error)));
        self.resume(&mut session, next.map_break(Ending::into_detailed))
    }

    /// Takes the session back after a wait.
    fn resume<E>(
        &mut self,
        session: &mut Keeping<E>,
        next: ControlFlow<Result<(), RetryError<E>>, Attempt>,
    ) -> Result<(), RetryError<E>> {
        self.session = session.take_as();
        match next {
            Continue(attempt) => {
                self.running = Some(attempt.into());
                Ok(())
            }
            Break(ending) => {
                self.end_call();
                ending
            }
        }
    }

    #[inline]
    fn end_call(&mut self) {
        (self.session, self.running, self.has_progressed) = (Session::default(), None, false);
    }
}

fn always<E>(class: FailureClass) -> ByClassifier<impl FnMut(&E) -> FailureClass> {
    ByClassifier(move |_: &E| class)
}

/// A `RetrySession` has no error type, so for each wait its state moves to one that can keep `E`.
type Keeping<E> = Session<Option<Result<(), E>>>;

/// Gives the state back if the future is dropped in its wait.
struct Waiting<'a, E> {
    owner: &'a mut RetrySession,
    pacer: Pacer<RetryOptions, Option<Result<(), E>>>,
}

impl<E> Drop for Waiting<'_, E> {
    fn drop(&mut self) {
        // After a whole wait the state has been taken, and there is nothing to abandon.
        if let Some(attempt) = self.pacer.state.session.abandon_wait(sources(&self.owner.options)) {
            _ = self.owner.resume(&mut self.pacer.state.session, Continue(attempt));
        }
    }
}

impl Debug for RetrySession {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("RetrySession").field("options", &self.options))
            .field("attempt_number", &self.attempt_number())
            .finish_non_exhaustive()
    }
}
