//! Cuts an attempt at its deadline.
//!
//! The timer wraps the attempt, not the call, so that an attempt that holds the call's `&mut`
//! arguments can hand them back after its body is dropped.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Instant;

use pin_project_lite::pin_project;

use super::Attempt;
use super::cold::Cold;
use super::timer::Timer;

/// A deadline for a function whose annotation has a timeout. The timer is part of the future.
pub struct InlineCut(Option<Instant>);

impl InlineCut {
    /// Takes the attempt's deadline, if it has one.
    #[inline(always)]
    #[must_use]
    pub fn new(attempt: Attempt) -> Self {
        Self(attempt.cut_at())
    }

    /// Puts `body` under the deadline.
    #[inline(always)]
    pub fn around<F>(self, body: F) -> Limited<F, Alarm> {
        let alarm =
            Alarm { timer: Timer::default(), state: self.0.map_or(State::Never, State::Due) };
        Limited { body, alarm }
    }
}

/// A deadline that only run-time options can set. Without one it is a null pointer.
pub struct BoxedCut(Cold<Alarm>);

impl BoxedCut {
    /// Takes the attempt's deadline, if it has one.
    #[inline(always)]
    #[must_use]
    pub fn new(attempt: Attempt) -> Self {
        Self(Cold(attempt.cut_at().map(Self::allocate)))
    }

    #[cold]
    fn allocate(deadline: Instant) -> Pin<Box<Alarm>> {
        Box::pin(InlineCut(Some(deadline)).around(()).alarm)
    }

    /// Puts `body` under the deadline.
    #[inline(always)]
    pub fn around<F>(self, body: F) -> Limited<F, Self> {
        Limited { body, alarm: self }
    }
}

pin_project! {
    /// A timer that is armed only when the attempt first has to wait.
    pub struct Alarm {
        #[pin]
        timer: Timer,
        state: State,
    }
}

enum State {
    Never,
    Due(Instant),
    Armed,
}

pub trait Ring {
    fn has_rung(self: Pin<&mut Self>, cx: &mut Context<'_>) -> bool;
}

impl Ring for Alarm {
    #[inline(always)]
    fn has_rung(self: Pin<&mut Self>, cx: &mut Context<'_>) -> bool {
        let mut this = self.project();
        match *this.state {
            State::Never => return false,
            State::Due(deadline) => {
                this.timer.as_mut().set_deadline(deadline);
                *this.state = State::Armed;
            }
            State::Armed => {}
        }
        this.timer.poll_regardless(cx).is_ready()
    }
}

impl Alarm {
    /// Keeps the timer's code out of functions that seldom have a timeout.
    #[cold]
    #[inline(never)]
    fn has_rung_rarely(self: Pin<&mut Self>, cx: &mut Context<'_>) -> bool {
        self.has_rung(cx)
    }
}

impl Ring for BoxedCut {
    #[inline(always)]
    fn has_rung(self: Pin<&mut Self>, cx: &mut Context<'_>) -> bool {
        (self.get_mut().0.0.as_mut()).is_some_and(|alarm| alarm.as_mut().has_rung_rarely(cx))
    }
}

pin_project! {
    /// An attempt under its deadline. It gives `None` if it is cut, and hands back nothing.
    pub struct Limited<F, A> {
        #[pin]
        body: F,
        #[pin]
        alarm: A,
    }
}

impl<F: Future, A: Ring> Future for Limited<F, A> {
    type Output = (Option<F::Output>, ());

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        match this.body.poll(cx) {
            Poll::Ready(output) => Poll::Ready((Some(output), ())),
            Poll::Pending if this.alarm.has_rung(cx) => Poll::Ready((None, ())),
            Poll::Pending => Poll::Pending,
        }
    }
}
