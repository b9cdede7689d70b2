//! Tokio's timer.

use std::pin::{Pin, pin};
use std::task::{Context, Poll};

use pin_project_lite::pin_project;
use tokio::task::coop::{has_budget_remaining, unconstrained};
use tokio::time::{Sleep, sleep_until};

use super::sleeper::Sleeper;
use crate::time::clock::Instant;

pin_project! {
    /// Sleeps on the current tokio runtime.
    #[derive(Default)]
    pub struct TokioSleep {
        #[pin]
        sleep: Option<Sleep>,
    }
}

impl Sleeper for TokioSleep {
    #[inline]
    fn poll_until(self: Pin<&mut Self>, deadline: &Instant, cx: &mut Context<'_>) -> Poll<()> {
        let (mut slot, deadline) = (self.project().sleep, (*deadline).into());
        if slot.is_none() {
            slot.set(Some(sleep_until(deadline)));
        }
        let mut sleep = slot.as_pin_mut().expect("it was just set");
        if sleep.deadline() != deadline {
            sleep.as_mut().reset(deadline);
        }
        // A busy attempt spends the task's whole cooperative budget, and must still be cut.
        if has_budget_remaining() { sleep.poll(cx) } else { pin!(unconstrained(sleep)).poll(cx) }
    }
}
