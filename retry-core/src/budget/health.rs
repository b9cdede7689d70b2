//! What the outcomes of attempts say about a server. Times count from the budget's first use.

use std::ops::Range;
use std::time::Duration;

/// Outcomes closer together than this count once, so that one failed batch is not an outage.
const MOMENT: Duration = Duration::from_millis(50);
/// The server is down once new calls have failed at this many moments, with no success between.
const DOWN_AFTER: u32 = 3;
/// It counts as down too while this share of new calls fails, in a moving average.
const DOWN_SHARE: f64 = 0.55;
/// The weight of the latest moment in that average.
const SAMPLE_WEIGHT: f64 = 0.125;
/// How long after a timeout the server may still be overloaded.
const OVERLOAD_LASTS: Duration = Duration::from_secs(20);
/// How long a prompt answer shows that the server has no queue.
const PROMPT_LASTS: Duration = Duration::from_secs(1);

/// How an attempt ended, as far as it says anything of the server.
#[derive(Clone, Copy)]
pub(crate) enum Outcome {
    /// An attempt that took no token succeeded.
    Success,
    /// One that took a token succeeded. It is prompt if it used little of its timeout.
    Recovery {
        prompt: bool,
    },
    /// The error is final, so the server is there to give it.
    FinalError,
    Failure {
        is_first: bool,
        timed_out: bool,
    },
}

#[derive(Default)]
pub(super) struct Health {
    pub(super) now: Duration,
    /// The attempts that have failed since the last answer of another kind.
    pub(super) failures_in_a_row: u32,
    /// The moments at which first attempts were among them.
    failed_moments: u32,
    /// The moving average of the first attempts that fail.
    pub(super) failing_share: f64,
    /// When the next moment begins.
    next_moment: Duration,
    /// From the first of the recent timeouts until they are forgotten.
    overload: Range<Duration>,
    prompt_until: Duration,
}

impl Health {
    pub(super) fn is_down(&self) -> bool {
        self.failed_moments >= DOWN_AFTER || self.failing_share > DOWN_SHARE
    }

    pub(super) fn may_be_overloaded(&self) -> bool {
        self.now < self.overload.end
    }

    /// Whether timeouts have gone on for more than a moment, and no retry was prompt of late.
    pub(super) fn has_long_queue(&self) -> bool {
        self.now >= self.overload.start + MOMENT && self.now >= self.prompt_until
    }

    pub(super) fn record(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Success => self.sample(false),
            Outcome::Recovery { prompt: true } => self.prompt_until = self.now + PROMPT_LASTS,
            Outcome::Recovery { prompt: false } | Outcome::FinalError => {}
            Outcome::Failure { is_first, timed_out } => {
                self.failures_in_a_row = self.failures_in_a_row.saturating_add(1);
                if is_first {
                    self.sample(true);
                }
                if timed_out {
                    let start =
                        if self.may_be_overloaded() { self.overload.start } else { self.now };
                    self.overload = start..self.now + OVERLOAD_LASTS;
                }
                return;
            }
        }
        (self.failures_in_a_row, self.failed_moments) = (0, 0);
    }

    /// Notes the outcome of a first attempt, if it is the first of its moment.
    fn sample(&mut self, failed: bool) {
        if self.now >= self.next_moment {
            self.next_moment = self.now + MOMENT;
            self.failing_share += (f64::from(failed) - self.failing_share) * SAMPLE_WEIGHT;
            self.failed_moments = self.failed_moments.saturating_add(failed.into());
        }
    }
}
