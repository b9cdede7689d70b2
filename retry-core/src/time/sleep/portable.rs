//! futures-timer's timer, which needs nothing of the executor.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_timer::Delay;

use super::sleeper::Sleeper;
use crate::time::clock::Instant;

/// A longer sleep is taken in steps, since JavaScript fires at once past 2³¹ ms, or 24 days.
const LONGEST_STEP: Duration = Duration::from_secs(24 * 3600);

/// Sleeps on futures-timer's thread, or on JavaScript's `setTimeout`.
#[derive(Default)]
pub struct PortableSleep {
    /// The current step, and the deadline that it leads to.
    step: Option<(Delay, Instant)>,
}

impl Sleeper for PortableSleep {
    fn poll_until(self: Pin<&mut Self>, deadline: &Instant, cx: &mut Context<'_>) -> Poll<()> {
        let step = &mut self.get_mut().step;
        step.take_if(|(_, end)| end != deadline);
        // The clock decides: JavaScript's timers can fire early, and not at all under a busy task.
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() {
                *step = None;
                return Poll::Ready(());
            }
            let (delay, _) =
                step.get_or_insert_with(|| (Delay::new(left.min(LONGEST_STEP)), *deadline));
            ready!(Pin::new(delay).poll(cx));
            *step = None;
        }
    }
}
