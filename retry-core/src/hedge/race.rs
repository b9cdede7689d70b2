//! Copies of one piece of work that run side by side.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use crate::rare::Rare;
use crate::time::{Instant, Sleeper, Timer};

pin_project! {
    /// The running copies, numbered from 0, and an alarm for the next. Dropping it drops them all.
    pub(crate) struct Race<F, W> {
        #[pin]
        first: Option<F>,
        // Boxed, so that a future has room for only one copy.
        later: Rare<Option<Vec<Option<Pin<Box<F>>>>>>,
        #[pin]
        alarm: Timer<W>,
    }
}

impl<F, W: Sleeper> Race<F, W> {
    #[inline]
    pub(crate) fn new(first: F) -> Self {
        Self { first: Some(first), later: Rare::default(), alarm: Timer::default() }
    }

    /// Adds a copy, which starts at the next poll.
    pub(crate) fn add(self: Pin<&mut Self>, copy: F) {
        self.project().later.get_or_insert_default().push(Some(Box::pin(copy)));
    }

    /// How many copies there have been.
    #[inline]
    pub(crate) fn started(&self) -> usize {
        1 + self.later.as_ref().map_or(0, Vec::len)
    }

    /// Whether some copy has not ended.
    pub(crate) fn is_running(&self) -> bool {
        self.first.is_some() || self.later.iter().flatten().any(Option::is_some)
    }

    /// Gives the number and the output of a copy that has ended, and drops that copy.
    #[inline]
    pub(crate) fn poll_copies(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<(usize, F::Output)>
    where
        F: Future,
    {
        let mut this = self.project();
        if let Some(Poll::Ready(output)) = this.first.as_mut().as_pin_mut().map(|it| it.poll(cx)) {
            this.first.set(None);
            return Poll::Ready((0, output));
        }
        let Some(later) = &mut **this.later else { return Poll::Pending };
        for (number, copy) in (1..).zip(later) {
            if let Some(Poll::Ready(output)) = copy.as_mut().map(|it| it.as_mut().poll(cx)) {
                *copy = None;
                return Poll::Ready((number, output));
            }
        }
        Poll::Pending
    }

    #[inline]
    pub(crate) fn set_alarm(self: Pin<&mut Self>, at: Option<Instant>) {
        self.project().alarm.set_deadline(at);
    }

    /// Ready once for each time that the alarm was set.
    #[inline]
    pub(crate) fn poll_alarm(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        ready!(self.as_mut().project().alarm.poll(cx));
        self.set_alarm(None);
        Poll::Ready(())
    }
}
