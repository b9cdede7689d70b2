//! When a budget funds a retry. It reads no clock and takes no lock: the caller does both.
//!
//! A lone caller is paced by its own backoff, so it is limited only by the tokens. The other rules
//! apply to a crowd: several calls that are failing at once.

use std::time::Duration;

use super::health::{Health, Outcome};

/// The share of a full bucket that time puts back each second.
const REFILL_PER_SECOND: f64 = 0.02;
/// While the server is down, a retry is sent only if nothing has been tried for this long.
const PROBE_INTERVAL: Duration = Duration::from_millis(500);
/// The failures in a row that shut a breaker.
const SHUT_AFTER: u32 = 30;
/// The share of its usual reward that a success earns from a server that may be overloaded.
const OVERLOAD_REWARD: f64 = 0.3;
/// The silence after which such a server gets a probe, in place of the refill.
const OVERLOAD_PROBE_INTERVAL: Duration = Duration::from_millis(1500);

/// A call's turn to make an attempt.
#[derive(Clone, Copy)]
pub(crate) struct Turn {
    /// The call has made no attempt yet.
    pub(crate) is_first: bool,
    /// The call ends if this turn is refused.
    pub(crate) is_last: bool,
}

pub(super) struct Rule {
    pub(super) capacity: f64,
    /// What a success earns. With zero, nothing ever refills the bucket.
    reward: f64,
    pub(super) has_breaker: bool,
    pub(super) tokens: f64,
    health: Health,
    /// Other calls than the one that is asking have failed, and not yet ended.
    crowded: bool,
    /// The time since an attempt last ended, or a retry began.
    silence: Duration,
}

impl Rule {
    pub(super) fn new(tokens: u32, successes_per_token: u32) -> Self {
        let reward =
            if successes_per_token == 0 { 0.0 } else { f64::from(successes_per_token).recip() };
        Self {
            capacity: tokens.into(),
            reward,
            has_breaker: false,
            tokens: tokens.into(),
            health: Health::default(),
            crowded: false,
            silence: Duration::ZERO,
        }
    }

    /// Whether a success would change nothing.
    pub(super) fn is_at_rest(&self) -> bool {
        self.health.failures_in_a_row == 0 && (self.tokens >= self.capacity || !self.refills())
    }

    pub(super) fn is_shut(&self) -> bool {
        self.has_breaker && self.health.failures_in_a_row >= SHUT_AFTER
    }

    fn refills(&self) -> bool {
        self.reward > 0.0
    }

    fn is_overloaded(&self) -> bool {
        self.crowded && self.health.may_be_overloaded()
    }

    pub(super) fn add(&mut self, tokens: f64) {
        self.tokens = self.capacity.min(self.tokens + tokens);
    }

    /// Lets time pass.
    pub(super) fn advance(&mut self, elapsed: Duration, crowded: bool) {
        // A skipped wait can be of any length.
        let elapsed = elapsed.min(Duration::from_secs(3600));
        self.health.now += elapsed;
        self.silence += elapsed;
        self.crowded = crowded;
        if !self.refills() {
            return;
        }
        if !self.is_overloaded() {
            self.add(elapsed.as_secs_f64() * self.capacity * REFILL_PER_SECOND);
        } else if self.silence >= OVERLOAD_PROBE_INTERVAL {
            // A steady refill would be a large share of a small server's capacity.
            self.add((1.0 - self.tokens).max(0.0));
        }
    }

    /// Takes a token, if there is one.
    pub(super) fn take(&mut self) -> bool {
        // Rewards such as a tenth do not add up exactly.
        let has_one = self.tokens >= 1.0 - 1e-9;
        if has_one {
            (self.tokens, self.silence) = ((self.tokens - 1.0).max(0.0), Duration::ZERO);
        }
        has_one
    }

    /// Takes a token for `turn`, unless the attempt is all but sure to fail.
    pub(super) fn fund(&mut self, turn: Turn) -> bool {
        // Newer calls are testing the server anyway, so the tokens are kept for last turns.
        let saves_token = self.crowded && self.health.is_down() && !turn.is_last;
        let is_held = self.is_shut() && (turn.is_first || self.crowded);
        let is_probe = self.silence >= PROBE_INTERVAL;
        if is_probe && turn.is_first {
            // This needs no token, so that the breaker can open however empty the bucket is.
            self.silence = Duration::ZERO;
            return true;
        }
        (is_probe || !(saves_token || is_held)) && self.take()
    }

    pub(super) fn record(&mut self, outcome: Outcome) {
        self.silence = Duration::ZERO;
        self.health.record(outcome);
        let reward = if self.is_overloaded() { self.reward * OVERLOAD_REWARD } else { self.reward };
        match outcome {
            _ if !self.refills() => {}
            // The retry did no harm, so it gets its token back. A slow one may be filling a queue.
            Outcome::Recovery { prompt } if prompt || !self.is_overloaded() => {
                self.add(reward + 1.0);
            }
            Outcome::Success | Outcome::Recovery { .. } => self.add(reward),
            // When the server catches up, a full bucket of retries would bury it again.
            Outcome::Failure { timed_out: true, .. }
                if self.crowded && self.health.has_long_queue() =>
            {
                self.tokens = 0.0;
            }
            Outcome::Failure { .. } | Outcome::FinalError => {}
        }
        // At rest, successes are not recorded, so the average starts again.
        if self.is_at_rest() {
            self.health.failing_share = 0.0;
        }
    }
}
