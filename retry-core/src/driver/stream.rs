//! The driver for a stream that is reopened where it broke off.

use std::fmt;
use std::ops::ControlFlow::Break;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::{FusedStream, Stream};
use pin_project_lite::pin_project;

use super::closure::ByFlags;
use super::error_form::Detail;
use super::invocation::Invocation;
use super::pacer::Pacer;
use super::progressed::Progressed;
use crate::error::RetryError;
use crate::failure::Failure;
use crate::options::{Annotation, Keys, RetryOptions};
use crate::session::Failed;
use crate::time::Clock;

/// The items of `open(&cursor)`, which is called again after each error.
///
/// `advance` records each item in the cursor, before it is given out, so that the next `open` can
/// go on from there. An item resets the backoff, as [`Attempt::progressed`](crate::Attempt::progressed)
/// does. The stream ends when an opened one does, or after its only error, which says why it gave up.
///
/// `attempt_timeout` limits the wait for each item, which for the first includes the opening.
/// `total_timeout` limits the whole stream, from its first poll.
///
/// ```
/// use std::{io, time::Duration};
/// use futures_util::{TryStreamExt, stream};
/// use method_retry::{RetryOptions, retry_stream};
///
/// # #[tokio::main] async fn main() -> io::Result<()> {
/// let options = RetryOptions::builder().initial_interval(Duration::from_millis(1)).build();
/// // Each connection breaks after two rows.
/// let open = |&from: &u32| async move {
///     let row = move |id| if id < from + 2 { Ok(id) } else { Err(io::Error::other("reset")) };
///     Ok(stream::iter((from..5).map(row)))
/// };
/// let rows = retry_stream(&options, 0, open, |next, id| *next = id + 1);
/// assert_eq!(rows.try_collect::<Vec<_>>().await?, [0, 1, 2, 3, 4]);
/// # Ok(()) }
/// ```
pub fn retry_stream<C, Open, Advance, Fut, S, T, E>(
    options: &RetryOptions,
    cursor: C,
    open: Open,
    advance: Advance,
) -> RetryStream<C, Open, Advance, Fut, S, E>
where
    Open: FnMut(&C) -> Fut,
    Advance: FnMut(&mut C, &T),
    Fut: Future<Output = Result<S, E>>,
    S: Stream<Item = Result<T, E>>,
    E: Failure,
{
    RetryStream {
        state: State::Waiting,
        cursor,
        open,
        advance,
        hooks: Progressed { hooks: ByFlags, has_progressed: false },
        pacer: Pacer::new(options.clone()),
        must_renew_timeout: false,
    }
}

pin_project! {
    /// The stream of [`retry_stream`].
    #[must_use = "streams do nothing unless you poll them"]
    pub struct RetryStream<C, Open, Advance, Fut, S, E> {
        #[pin]
        state: State<Fut, S>,
        cursor: C,
        open: Open,
        advance: Advance,
        hooks: Progressed<ByFlags>,
        pacer: Pacer<RetryOptions, Option<Result<(), E>>>,
        // An item has been given out. The time that its reader takes is not the server's.
        must_renew_timeout: bool,
    }
}

pin_project! {
    #[project = StateProjection]
    enum State<Fut, S> {
        Waiting,
        Opening { #[pin] future: Fut },
        Reading { #[pin] stream: S },
        Ended,
    }
}

impl<Fut, S, T, E> State<Fut, S>
where
    Fut: Future<Output = Result<S, E>>,
    S: Stream<Item = Result<T, E>>,
{
    /// The running attempt's next item. A failure to open reads as an error in the stream.
    #[inline]
    fn poll_item(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<T, E>>> {
        loop {
            match self.as_mut().project() {
                StateProjection::Reading { stream } => return stream.poll_next(cx),
                StateProjection::Opening { future } => {
                    let stream = ready!(future.poll(cx))?;
                    self.set(Self::Reading { stream });
                }
                StateProjection::Waiting | StateProjection::Ended => unreachable!(),
            }
        }
    }
}

impl<C, Open, Advance, Fut, S, E> RetryStream<C, Open, Advance, Fut, S, E> {
    const ANNOTATION: &'static Annotation = &Annotation::of_type::<Open>(&Keys::NONE);

    /// The cursor, which has recorded every item given out so far.
    pub fn cursor(&self) -> &C {
        &self.cursor
    }
}

impl<C, Open, Advance, Fut, S, T, E> Stream for RetryStream<C, Open, Advance, Fut, S, E>
where
    Open: FnMut(&C) -> Fut,
    Advance: FnMut(&mut C, &T),
    Fut: Future<Output = Result<S, E>>,
    S: Stream<Item = Result<T, E>>,
    E: Failure,
{
    type Item = Result<T, RetryError<E>>;

    #[inline]
    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut this = self.project();
        let (pacer, hooks) = (this.pacer, this.hooks);
        let invocation = Invocation::new(Self::ANNOTATION, (), Detail);
        let ending = 'stream: {
            match *this.state {
                State::Ended => return Poll::Ready(None),
                State::Waiting => {
                    if let Break(ending) = pacer.poll_start(cx, invocation, hooks) {
                        break 'stream ready!(ending);
                    }
                    hooks.has_progressed = false;
                    let _deadline = pacer.enter_deadline();
                    this.state.set(State::Opening { future: (this.open)(this.cursor) });
                }
                State::Opening { .. } | State::Reading { .. } => {}
            }
            let sources = invocation.sources(&pacer.options);
            // `None` if the timeout cut the attempt.
            let failed = 'attempt: {
                if std::mem::take(this.must_renew_timeout) {
                    let deadline = pacer.state.session.renew_attempt(sources).deadline;
                    pacer.state.timer.deadline = deadline;
                    // A stream that is always ready never reaches the timer.
                    if deadline.is_some_and(|it| it <= Clock::Runtime.now()) {
                        break 'attempt None;
                    }
                }
                let polled = {
                    let _deadline = pacer.enter_deadline();
                    this.state.as_mut().poll_item(cx)
                };
                match polled {
                    Poll::Ready(Some(Err(error))) => Some(Failed::Error(error)),
                    Poll::Ready(next) => {
                        if !std::mem::replace(&mut hooks.has_progressed, true) {
                            pacer.state.session.after_first_item(sources);
                        }
                        let Some(Ok(item)) = next else { break 'stream Ok(()) };
                        (this.advance)(this.cursor, &item);
                        *this.must_renew_timeout = pacer.state.timer.deadline.is_some();
                        return Poll::Ready(Some(Ok(item)));
                    }
                    Poll::Pending => {
                        ready!(Pin::new(&mut pacer.state.timer).poll(cx));
                        None
                    }
                }
            };
            this.state.set(State::Waiting);
            let failed = failed.unwrap_or_else(|| pacer.state.session.cut(hooks, None));
            ready!(pacer.end_or_wait(cx, invocation, hooks, failed))
        };
        this.state.set(State::Ended);
        pacer.state.session.end();
        Poll::Ready(ending.err().map(Err))
    }
}

impl<C, Open, Advance, Fut, S, E> FusedStream for RetryStream<C, Open, Advance, Fut, S, E>
where
    Self: Stream,
{
    fn is_terminated(&self) -> bool {
        matches!(self.state, State::Ended)
    }
}

impl<C, Open, Advance, Fut, S, E> fmt::Debug for RetryStream<C, Open, Advance, Fut, S, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RetryStream").finish_non_exhaustive()
    }
}
