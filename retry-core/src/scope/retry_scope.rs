//! The public face of a scope.

use std::fmt;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use super::current::{current_limits, outside, within};
use super::limits::Limits;
use super::signal::{Listener, Signal};
use crate::time::{Instant, unconstrained};

/// Limits for every retried call that runs inside it, however deep and of whatever kind.
///
/// A scope only tightens a policy, and nested scopes combine. It follows its future across threads,
/// but not into a spawned task: hand that [`RetryScope::current`].
///
/// ```
/// use std::time::{Duration, Instant};
/// use method_retry::{RetryScope, method_retry};
///
/// #[method_retry(initial_interval_secs = 60)]
/// async fn connect() -> Result<(), &'static str> {
///     Err("refused")
/// }
///
/// # #[tokio::main] async fn main() {
/// // The first wait would pass the deadline, so the call ends at once.
/// let scope = RetryScope::new().deadline(Instant::now() + Duration::from_secs(5));
/// assert_eq!(scope.run(connect()).await, Err("refused"));
/// # }
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct RetryScope(Limits);

impl RetryScope {
    /// A scope with no limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// All the scopes in force here, with the timeouts of the running attempts as deadlines.
    pub fn current() -> Self {
        Self(current_limits())
    }

    /// Acts as `expiration`: no wait reaches `deadline`, and the call returns its last error.
    /// `attempt.timeout()` counts it. A first attempt always runs, and none is cut.
    pub fn deadline(self, deadline: impl Into<Instant>) -> Self {
        self.and(&Limits { deadline: Some(deadline.into()), ..Limits::default() })
    }

    /// Once `signal` completes, a wait ends at once, with the last error and
    /// [`StopReason::Cancelled`](crate::StopReason::Cancelled). A running attempt finishes,
    /// and a first attempt always runs.
    ///
    /// The code in the scope polls `signal`, so it needs no task. If that code blocks outside a
    /// runtime, `signal` must work there, as a channel or a cancellation token does.
    pub fn stop_on(self, signal: impl Future + Send + 'static) -> Self {
        let signal = async {
            // Neither the scopes nor the spent cooperative budget of whoever polls it apply to it.
            let mut signal = pin!(unconstrained(signal));
            poll_fn(|cx| outside(|| signal.as_mut().poll(cx))).await;
        };
        self.and(&Limits { stops: vec![Arc::new(Signal::new(signal))], ..Limits::default() })
    }

    /// Lowers each call's `maximum_attempts` to this. A first attempt always runs, and a call that
    /// makes progress starts its count again.
    pub fn maximum_attempts(self, attempts: u32) -> Self {
        self.and(&Limits { maximum_attempts: Some(attempts), ..Limits::default() })
    }

    /// For tests: no wait takes time, but each counts toward its call's time limits.
    pub fn skip_waits(self) -> Self {
        self.and(&Limits { skips_waits: true, ..Limits::default() })
    }

    fn and(mut self, limits: &Limits) -> Self {
        self.0.tighten(limits);
        self
    }

    /// Runs `future` inside the scope.
    #[inline]
    pub fn run<F: IntoFuture>(&self, future: F) -> Scoped<F::IntoFuture> {
        Scoped { future: future.into_future(), limits: self.0.clone(), listeners: Box::default() }
    }

    /// Runs `work` inside the scope, on this thread.
    pub fn run_blocking<T>(&self, work: impl FnOnce() -> T) -> T {
        self.0.advance_signals();
        within(&mut self.0.clone(), work)
    }
}

impl fmt::Debug for RetryScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("RetryScope").field("deadline", &self.0.deadline))
            .field("maximum_attempts", &self.0.maximum_attempts)
            .field("skips_waits", &self.0.skips_waits)
            .finish_non_exhaustive()
    }
}

pin_project! {
    /// The future of [`RetryScope::run`].
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct Scoped<F> {
        #[pin]
        future: F,
        limits: Limits,
        listeners: Box<[Listener]>,
    }
}

impl<F: Future> Future for Scoped<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        let this = self.project();
        this.limits.advance_signals();
        let polled = within(this.limits, || this.future.poll(cx));
        // A signal with several steps, such as a grace period, must advance while no call waits.
        if polled.is_pending() && this.limits.can_stop() {
            this.limits.poll_stopped(this.listeners, cx.waker());
        }
        polled
    }
}

impl<F> fmt::Debug for Scoped<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scoped").finish_non_exhaustive()
    }
}
