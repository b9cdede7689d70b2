//! Runs each attempt of an operation as a race between two copies.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use pin_project_lite::pin_project;

use super::hedgeable::Hedgeable;
use super::invocation::Invocation;
use super::operation::Operation;
use super::options_slot::OptionsSlot;
use super::pacer::Pacer;
use crate::hedge::{Hedge, Meter, Race};
use crate::options::Annotation;
use crate::policy::{Sources, VariantName};
use crate::session::{Attempt, CopyVerdict, Session, Slot, copy_sent, copy_won, judge_copy};
use crate::time::{Clock, Instant, Sleeper, after};

/// The operation `O`, hedged by `H`. `Keep` holds a result, and `Sleep` is where the timer lives.
pub struct Hedged<O, H: Borrow<Hedge>, Keep, Sleep> {
    inner: O,
    meter: Meter<H>,
    /// When the hint of a copy that failed in the running attempt is over.
    hint_ends: Option<Instant>,
    types: PhantomData<fn() -> (Keep, Sleep)>,
}

pin_project! {
    /// A hedged attempt. `F` is one copy's future, and `R` the result made from its output.
    pub struct Copies<F, R, Keep, Sleep> {
        #[pin]
        race: Race<F, Sleep>,
        attempt: Attempt,
        // Not yet counted by the hedge. The attempt of `Retry::once` never is.
        is_new: bool,
        // A failure with a hint, which the other copy's failure must not hide.
        hinted: Keep,
        hint: Option<Duration>,
        result: PhantomData<fn() -> R>,
    }
}

/// How a hedged attempt ended.
pub enum Ended<Finished, R> {
    /// With the output of its only copy.
    Alone(Finished),
    Raced(R),
}

type ResultOf<O> = Result<<O as Operation>::Ok, <O as Operation>::Error>;

impl<O, H: Borrow<Hedge>, Keep, Sleep> Hedged<O, H, Keep, Sleep> {
    #[inline]
    pub(crate) fn new(inner: O, hedge: Option<H>) -> Self {
        Self { inner, meter: Meter::new(hedge), hint_ends: None, types: PhantomData }
    }
}

impl<O, F, H, Keep, Sleep> Operation for Hedged<O, H, Keep, Sleep>
where
    O: Hedgeable<Started = F>,
    F: Future<Output = O::Finished>,
    H: Borrow<Hedge>,
    Keep: Slot<ResultOf<O>>,
    Sleep: Sleeper,
{
    type Ok = O::Ok;
    type Error = O::Error;
    type Hooks = O::Hooks;
    type Started = Copies<F, ResultOf<O>, Keep, Sleep>;
    type Finished = Ended<O::Finished, ResultOf<O>>;

    const ANNOTATION: &'static Annotation = O::ANNOTATION;
    const VARIANT_NAME: VariantName = O::VARIANT_NAME;

    #[inline]
    fn hooks(&mut self) -> &mut O::Hooks {
        self.inner.hooks()
    }

    #[inline]
    fn start(&mut self, attempt: Attempt) -> Self::Started {
        let race = Race::new(self.inner.start_first(attempt));
        self.hint_ends = None;
        Copies {
            race,
            attempt,
            is_new: true,
            hinted: Keep::default(),
            hint: None,
            result: PhantomData,
        }
    }

    #[inline]
    fn poll_attempt(
        &mut self,
        copies: Pin<&mut Self::Started>,
        cx: &mut Context<'_>,
        pacer: &mut Pacer<impl OptionsSlot, impl Default>,
        invocation: Invocation<impl OptionsSlot + Copy, impl Copy>,
    ) -> Poll<Self::Finished> {
        let (session, sources) = pacer.session(&invocation);
        self.poll_hedged(copies, cx, session, sources)
    }

    #[inline]
    fn finish(&mut self, ended: Self::Finished) -> ResultOf<O> {
        match ended {
            Ended::Alone(finished) => self.inner.finish(finished),
            Ended::Raced(result) => result,
        }
    }

    /// A hedged attempt borrows nothing, so it is only dropped.
    fn interrupt(&mut self, _: impl FnOnce() -> Poll<Self::Finished>) {
        self.meter.dropped();
    }

    fn hint_after_cut(&self) -> Option<Duration> {
        self.hint_ends?.checked_duration_since(Clock::Runtime.now())
    }
}

impl<O, F, H, Keep, Sleep> Hedged<O, H, Keep, Sleep>
where
    O: Hedgeable<Started = F>,
    F: Future<Output = O::Finished>,
    H: Borrow<Hedge>,
    Keep: Slot<ResultOf<O>>,
    Sleep: Sleeper,
{
    /// Polls the first copy, sends a second once that one is slow, and then polls their race.
    #[inline]
    pub(super) fn poll_hedged(
        &mut self,
        mut copies: Pin<&mut Copies<F, ResultOf<O>, Keep, Sleep>>,
        cx: &mut Context<'_>,
        session: &mut Session<impl Default>,
        sources: Sources<'_>,
    ) -> Poll<Ended<O::Finished, ResultOf<O>>> {
        // An attempt that cannot be copied adds nothing to the allowance or the latencies.
        if mem::take(copies.as_mut().project().is_new) && self.inner.can_copy() {
            self.meter.start();
        }
        let mut race = copies.as_mut().project().race;
        if race.started() == 1 {
            if let Poll::Ready((_, finished)) = race.as_mut().poll_copies(cx) {
                self.meter.ended();
                return Poll::Ready(Ended::Alone(finished));
            }
            if let Some(due) = self.meter.note_pending() {
                race.as_mut().set_alarm(Some(due));
            }
            ready!(race.poll_alarm(cx));
            if !(session.allows_copy(sources) && self.send_copy(copies.as_mut(), sources)) {
                return Poll::Pending;
            }
        }
        let result = ready!(self.poll_race(copies, cx, sources));
        self.meter.dropped();
        Poll::Ready(Ended::Raced(result))
    }

    /// Starts the second copy, if the hedge can afford it.
    #[cold]
    fn send_copy(
        &mut self,
        copies: Pin<&mut Copies<F, ResultOf<O>, Keep, Sleep>>,
        sources: Sources<'_>,
    ) -> bool {
        let copies = copies.project();
        let Some(delay) = self.meter.take_copy() else { return false };
        let Some(copy) = self.inner.start_copy(*copies.attempt) else { return false };
        copy_sent(sources.annotation.function(), copies.attempt.number, delay);
        copies.race.add(copy);
        true
    }

    /// Gives the first success or final failure, or else a failure once both copies have one.
    #[cold]
    fn poll_race(
        &mut self,
        copies: Pin<&mut Copies<F, ResultOf<O>, Keep, Sleep>>,
        cx: &mut Context<'_>,
        sources: Sources<'_>,
    ) -> Poll<ResultOf<O>> {
        let mut copies = copies.project();
        let attempt = copies.attempt.number;
        while let Poll::Ready((copy, finished)) = copies.race.as_mut().poll_copies(cx) {
            if copy == 0 {
                self.meter.ended();
            }
            let result = self.inner.finish(finished);
            let (result, verdict) = judge_copy(result, attempt, sources, self.inner.hooks());
            let has_rival = copies.race.is_running() && !self.inner.is_cut_off(1 - copy);
            let decisive = match verdict {
                CopyVerdict::Success => {
                    if copy > 0 {
                        copy_won(sources.annotation.function(), attempt);
                    }
                    Some(result)
                }
                // This copy lost its request body, so its failure is ignored.
                _ if has_rival && self.inner.is_cut_off(copy) => None,
                CopyVerdict::Final => Some(result),
                CopyVerdict::Retryable { hint } if !has_rival => {
                    copies.hinted.take().filter(|_| *copies.hint > hint).or(Some(result))
                }
                CopyVerdict::Retryable { hint: Some(hint) } => {
                    copies.hinted.put(result);
                    *copies.hint = Some(hint);
                    self.hint_ends = Some(after(Clock::Runtime.now(), hint));
                    copies.race.as_mut().set_alarm(self.hint_ends);
                    None
                }
                // The failure is dropped, as it may hold a connection that the other copy needs.
                CopyVerdict::Retryable { hint: None } => None,
            };
            if let Some(result) = decisive {
                self.inner.cut_off(1 - copy);
                return Poll::Ready(result);
            }
            self.inner.cut_off(copy);
        }
        // For the same reason, a failure is kept no longer than its hint.
        if copies.race.poll_alarm(cx).is_ready() {
            drop(copies.hinted.take());
        }
        Poll::Pending
    }
}

/// Polled by itself, as by [`Retry::once`](crate::Retry::once), an attempt gets no second copy.
impl<F: Future, R, Keep, Sleep: Sleeper> Future for Copies<F, R, Keep, Sleep> {
    type Output = Ended<F::Output, R>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        self.project().race.poll_copies(cx).map(|(_, finished)| Ended::Alone(finished))
    }
}
