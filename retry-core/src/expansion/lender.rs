//! Lends each attempt the arguments that cannot be copied.
//!
//! An attempt takes them by value and hands them back with its result, so that no future borrows
//! from the closure that started it. To cut such an attempt, the driver cannot just drop it. It
//! raises a flag and polls once more; the attempt then drops its body and hands the arguments back.

use std::cell::Cell;
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

thread_local! {
    static INTERRUPTED: Cell<bool> = const { Cell::new(false) };
}

/// Holds the lent arguments between attempts: `()` for none, or an `Option`.
pub trait Lender {
    type Lent;

    fn get(&self) -> &Self::Lent;
    fn lend(&mut self) -> Self::Lent;
}

/// Takes them back from an attempt whose result is `R`.
pub trait TakeBack<R>: Lender {
    type Finished;

    fn take_back(&mut self, finished: Self::Finished) -> R;
    fn interrupt(&mut self, poll: impl FnOnce() -> Poll<Self::Finished>);
}

impl Lender for () {
    type Lent = ();

    #[inline]
    fn get(&self) -> &() {
        self
    }

    #[inline]
    fn lend(&mut self) {}
}

impl<R> TakeBack<R> for () {
    type Finished = R;

    #[inline]
    fn take_back(&mut self, result: R) -> R {
        result
    }

    #[inline]
    fn interrupt(&mut self, _: impl FnOnce() -> Poll<R>) {}
}

impl<L> Lender for Option<L> {
    type Lent = L;

    #[inline]
    fn get(&self) -> &L {
        self.as_ref().expect("no attempt is running")
    }

    #[inline]
    fn lend(&mut self) -> L {
        self.take().expect("no attempt is running")
    }
}

impl<R, L> TakeBack<R> for Option<L> {
    type Finished = (Option<R>, L);

    #[inline]
    fn take_back(&mut self, (result, lent): Self::Finished) -> R {
        *self = Some(lent);
        result.expect("the attempt was not interrupted")
    }

    fn interrupt(&mut self, poll: impl FnOnce() -> Poll<Self::Finished>) {
        INTERRUPTED.set(true);
        if let Poll::Ready((_, lent)) = poll() {
            *self = Some(lent);
        }
    }
}

/// Gives the body's output, or `None` if the attempt is interrupted.
#[inline]
pub fn interruptible<F>(body: F) -> Interruptible<F> {
    Interruptible { body }
}

pin_project! {
    pub struct Interruptible<F> {
        #[pin]
        body: F,
    }
}

impl<F: Future> Future for Interruptible<F> {
    type Output = Option<F::Output>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        if INTERRUPTED.take() {
            return Poll::Ready(None);
        }
        self.project().body.poll(cx).map(Some)
    }
}
