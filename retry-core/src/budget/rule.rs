//! When a budget funds a retry. It reads no clock and takes no lock: the caller does both.

use std::time::Duration;

/// The share of a full bucket that time puts back each second.
const REFILL_PER_SECOND: f64 = 0.02;

/// The server is down once new calls have failed at this many moments, with no success between.
const DOWN_AFTER: u32 = 3;
/// Failures closer together than this are one moment, so that one batch is not an outage.
const MOMENT: Duration = Duration::from_millis(50);
/// While the server is down, a retry is sent only if nothing has been tried for this long.
const PROBE_INTERVAL: Duration = Duration::from_millis(500);

/// The failures in a row that shut a breaker.
const SHUT_AFTER: u32 = 30;

/// How long after a timeout the server is taken to be overloaded.
const OVERLOAD_LASTS: Duration = Duration::from_secs(20);
/// The share of its usual reward that a success earns then.
const OVERLOAD_REWARD: f64 = 0.5;
/// The silence after which an overloaded server gets a probe.
const OVERLOAD_PROBE_INTERVAL: Duration = Duration::from_millis(1500);

/// How an attempt ended, as far as it says anything of the server.
#[derive(Clone, Copy)]
pub(crate) enum Outcome {
    /// A first attempt, or another that took no token, succeeded.
    Success,
    /// A funded attempt succeeded. It is prompt if it used little of its timeout.
    Recovery {
        prompt: bool,
    },
    /// The error is final, so the server is there to give it.
    Refusal,
    Failure {
        is_first: bool,
        timed_out: bool,
    },
}

/// A call's turn to make an attempt.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    /// The call has made no attempt yet.
    pub(crate) is_first: bool,
    /// The call ends if this turn is refused.
    pub(crate) is_last: bool,
}

/// The tokens, and what is known of the server. Times count from the budget's first use.
pub(super) struct Rule {
    pub(super) capacity: f64,
    /// What a success earns. With zero, nothing ever refills the bucket.
    reward: f64,
    pub(super) has_breaker: bool,
    pub(super) tokens: f64,
    now: Duration,
    /// Other calls than the one that is asking have failed, and not yet ended.
    crowded: bool,
    /// The attempts that have failed since the last success.
    failures: u32,
    /// The moments at which first attempts were among them, and the latest of those.
    moments: u32,
    last_moment: Duration,
    /// When an attempt last ended, or a retry began.
    last_tried: Duration,
    overloaded_until: Duration,
}

impl Rule {
    pub(super) fn new(tokens: u32, successes_per_token: u32) -> Self {
        Self {
            capacity: tokens.into(),
            reward: if successes_per_token == 0 {
                0.0
            } else {
                f64::from(successes_per_token).recip()
            },
            has_breaker: false,
            tokens: tokens.into(),
            now: Duration::ZERO,
            crowded: false,
            failures: 0,
            moments: 0,
            last_moment: Duration::ZERO,
            last_tried: Duration::ZERO,
            overloaded_until: Duration::ZERO,
        }
    }

    /// Whether a success would change nothing.
    pub(super) fn is_at_rest(&self) -> bool {
        self.failures == 0 && (self.tokens >= self.capacity || !self.refills())
    }

    pub(super) fn is_shut(&self) -> bool {
        self.has_breaker && self.failures >= SHUT_AFTER
    }

    fn refills(&self) -> bool {
        self.reward > 0.0
    }

    fn is_down(&self) -> bool {
        self.crowded && self.moments >= DOWN_AFTER
    }

    fn is_overloaded(&self) -> bool {
        self.crowded && self.now < self.overloaded_until
    }

    fn silence(&self) -> Duration {
        self.now.saturating_sub(self.last_tried)
    }

    pub(super) fn add(&mut self, tokens: f64) {
        self.tokens = self.capacity.min(self.tokens + tokens);
    }

    /// Lets time pass.
    pub(super) fn advance(&mut self, elapsed: Duration, crowded: bool) {
        (self.now, self.crowded) = (self.now.saturating_add(elapsed), crowded);
        if !self.refills() {
            return;
        }
        if !self.is_overloaded() {
            self.add(elapsed.as_secs_f64() * self.capacity * REFILL_PER_SECOND);
        } else if self.silence() >= OVERLOAD_PROBE_INTERVAL {
            // A steady refill would be a large share of a small server's capacity.
            self.add((1.0 - self.tokens).max(0.0));
        }
    }

    /// Takes a token, if there is one.
    pub(super) fn take(&mut self) -> bool {
        // Rewards such as a tenth do not add up exactly.
        let has_one = self.tokens >= 1.0 - 1e-9;
        if has_one {
            (self.tokens, self.last_tried) = ((self.tokens - 1.0).max(0.0), self.now);
        }
        has_one
    }

    /// Takes a token for `turn`, unless the attempt is all but sure to fail.
    pub(super) fn fund(&mut self, turn: Turn) -> bool {
        // Newer calls are testing the server anyway, so the tokens are kept for last turns.
        let can_wait = self.is_down() && !turn.is_last;
        let is_held = self.is_shut() && (turn.is_first || self.crowded);
        let is_probe = self.silence() >= PROBE_INTERVAL;
        (is_probe || !(can_wait || is_held)) && self.take()
    }

    pub(super) fn record(&mut self, outcome: Outcome) {
        self.last_tried = self.now;
        let reward = if self.is_overloaded() { self.reward * OVERLOAD_REWARD } else { self.reward };
        match outcome {
            Outcome::Failure { is_first, timed_out } => return self.fail(is_first, timed_out),
            // The retry did no harm, so it gets its token back. A slow one may be filling a queue.
            Outcome::Recovery { prompt } if self.refills() && (prompt || !self.is_overloaded()) => {
                self.add(reward + 1.0);
            }
            Outcome::Success | Outcome::Recovery { .. } => self.add(reward),
            Outcome::Refusal => {}
        }
        (self.failures, self.moments) = (0, 0);
    }

    fn fail(&mut self, is_first: bool, timed_out: bool) {
        self.failures = self.failures.saturating_add(1);
        if is_first && (self.moments == 0 || self.now >= self.last_moment + MOMENT) {
            (self.moments, self.last_moment) = (self.moments.saturating_add(1), self.now);
        }
        if timed_out {
            self.overloaded_until = self.now.saturating_add(OVERLOAD_LASTS);
            // When the server catches up, a full bucket of retries would bury it again.
            if self.is_down() && self.refills() {
                self.tokens = 0.0;
            }
        }
    }
}
