//! What one call tells its hedge, and asks of it.

use std::borrow::Borrow;
use std::time::Duration;

use super::shared::Hedge;
use crate::time::{Clock, Instant, after};

/// Times the first copy of each attempt of a call. `H` holds the hedge.
pub(crate) struct Meter<H: Borrow<Hedge>> {
    hedge: Option<H>,
    first: Option<FirstCopy>,
}

struct FirstCopy {
    /// Its place among the hedge's attempts.
    index: u64,
    /// It has a slot among the latencies.
    is_sampled: bool,
    /// When it first had to wait. A copy that is ready at once reads no clock.
    since: Option<Instant>,
}

impl<H: Borrow<Hedge>> Meter<H> {
    #[inline]
    pub(crate) fn new(hedge: Option<H>) -> Self {
        Self { hedge, first: None }
    }

    #[inline]
    fn hedge(&self) -> Option<&Hedge> {
        self.hedge.as_ref().map(H::borrow)
    }

    /// Counts an attempt whose first copy starts now.
    #[inline]
    pub(crate) fn start(&mut self) {
        self.first = self.hedge().map(|hedge| {
            let index = hedge.allowance().count_attempt();
            let is_sampled = hedge.latencies().is_some_and(|it| it.claim(index));
            FirstCopy { index, is_sampled, since: None }
        });
    }

    /// Notes that the first copy is waiting. The first time, it gives when a second copy is due.
    #[inline]
    pub(crate) fn note_pending(&mut self) -> Option<Instant> {
        let first = self.first.as_mut().filter(|it| it.since.is_none())?;
        let now = *first.since.insert(Clock::Runtime.now());
        Some(after(now, self.hedge()?.delay()?))
    }

    /// Takes a copy from the allowance, if it has one. Gives how long the first copy has run.
    pub(crate) fn take_copy(&self) -> Option<Duration> {
        let first = self.first.as_ref()?;
        self.hedge()?.allowance().take(first.index).then(|| first.ran())
    }

    /// Notes that the first copy has given its result, good or bad.
    #[inline]
    pub(crate) fn ended(&mut self) {
        self.record(true);
    }

    /// Notes that the first copy is dropped, unless it has ended.
    #[inline]
    pub(crate) fn dropped(&mut self) {
        if self.first.is_some() {
            self.record(false);
        }
    }

    #[inline]
    fn record(&mut self, has_ended: bool) {
        if let Some(first) = self.first.take().filter(|it| it.is_sampled)
            && let Some(latencies) = self.hedge().and_then(Hedge::latencies)
        {
            latencies.record(first.index, first.ran(), has_ended);
        }
    }
}

impl<H: Borrow<Hedge>> Drop for Meter<H> {
    #[inline]
    fn drop(&mut self) {
        self.dropped();
    }
}

impl FirstCopy {
    #[inline]
    fn ran(&self) -> Duration {
        self.since.map_or(Duration::ZERO, |it| Clock::Runtime.now().saturating_duration_since(it))
    }
}
