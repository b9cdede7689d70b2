//! The budget as calls share it.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::health::Outcome;
use super::rule::{Rule, Turn};
use super::watch::Watch;
use crate::time::{Clock, Instant};

const LONG_WAIT: Duration = Duration::from_secs(20);

/// Bounds the retries of every call that uses it or a clone of it. Make one for each server.
///
/// A retry takes a token. One that cannot have a token is skipped, and its call goes on to the next
/// wait. Successes and time put tokens back. While new calls keep failing, retries are skipped even
/// with tokens left, but for probes and last turns. While nothing fails, a call only reads two flags.
///
/// ```
/// use std::sync::LazyLock;
/// use method_retry::{RetryBudget, method_retry};
///
/// static PAYMENTS: LazyLock<RetryBudget> = LazyLock::new(|| RetryBudget::default().with_breaker());
///
/// #[method_retry(initial_interval_ms = 100, maximum_attempts = 10, budget = PAYMENTS)]
/// async fn charge(cents: u64) -> std::io::Result<()> {
///     Ok(())
/// }
/// ```
#[derive(Clone)]
pub struct RetryBudget(Arc<Shared>);

struct Shared {
    /// Copies of the rule's answers, which spare a healthy call the lock.
    is_at_rest: AtomicBool,
    is_shut: AtomicBool,
    fails_fast: AtomicBool,
    /// The calls that hold a [`Ticket`], other than those in a long wait.
    tickets: AtomicUsize,
    /// The rule, and when it was last told the time.
    state: Mutex<(Rule, Option<Instant>)>,
    watch: Watch,
}

impl RetryBudget {
    /// A full bucket of `tokens`, in which five successes earn one back. The default has 100.
    #[must_use]
    pub fn new(tokens: u32) -> Self {
        Self::with_refill(tokens, 5)
    }

    /// A full bucket of `tokens`, in which `successes_per_token` successes earn one back.
    /// With zero, it never refills, not even with time.
    #[must_use]
    pub fn with_refill(tokens: u32, successes_per_token: u32) -> Self {
        Self(Arc::new(Shared {
            is_at_rest: true.into(),
            is_shut: false.into(),
            fails_fast: false.into(),
            tickets: 0.into(),
            state: Mutex::new((Rule::new(tokens, successes_per_token), None)),
            watch: Watch::default(),
        }))
    }

    /// Ends a call at its first refusal, where it would skip the turn. A retry then takes its
    /// token before its wait. This holds for every clone of the budget.
    #[must_use]
    pub fn fail_fast(self) -> Self {
        self.0.fails_fast.store(true, Relaxed);
        self
    }

    /// Also holds back first attempts, from 30 failures in a row until the next success. Probes
    /// still go through. This holds for every clone of the budget.
    #[must_use]
    pub fn with_breaker(self) -> Self {
        self.set_breaker(true);
        self
    }

    pub(crate) fn set_breaker(&self, has_breaker: bool) {
        self.update(0, |rule| rule.has_breaker = has_breaker);
    }

    /// Gives events a name for the budget, unless they have one.
    pub(crate) fn name<'a>(&self, name: impl FnOnce() -> &'a str) {
        self.0.watch.name.get_or_init(|| name().into());
    }

    /// The whole tokens in the bucket now.
    #[must_use]
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "it is within `u32`"
    )]
    pub fn available(&self) -> u32 {
        self.update(0, |rule| (rule.tokens + 1e-9) as u32)
    }

    /// Whether the breaker is shut, so that only probes are sent. That is the state which
    /// other libraries call open, or tripped.
    #[must_use]
    #[inline]
    pub fn is_shut(&self) -> bool {
        self.0.is_shut.load(Relaxed)
    }

    pub(crate) fn fails_fast(&self) -> bool {
        self.0.fails_fast.load(Relaxed)
    }

    /// Learns from an attempt of a call that holds no ticket.
    #[inline]
    pub(crate) fn record(&self, outcome: Outcome) {
        // A budget at rest is not written, so healthy calls do not contend for it.
        if matches!(outcome, Outcome::Failure { .. }) || !self.0.is_at_rest.load(Relaxed) {
            self.record_locked(outcome);
        }
    }

    fn record_locked(&self, outcome: Outcome) {
        self.update(0, |rule| rule.record(outcome));
    }

    /// Counts a call among those that need tokens, until the ticket is dropped.
    pub(crate) fn ticket(&self) -> Ticket {
        self.0.tickets.fetch_add(1, Relaxed);
        Ticket { budget: self.clone(), has_token: false, in_crowd: true }
    }

    /// Brings the rule up to date, and applies `change` for a call that holds `own_tickets`.
    fn update<T>(&self, own_tickets: usize, change: impl FnOnce(&mut Rule) -> T) -> T {
        let mut state = self.0.state.lock().unwrap_or_else(PoisonError::into_inner);
        let ((rule, updated), now) = (&mut *state, Clock::Runtime.now());
        let elapsed = now.saturating_duration_since(updated.replace(now).unwrap_or(now));
        rule.advance(elapsed, self.0.tickets.load(Relaxed) > own_tickets);
        let result = change(rule);
        self.0.is_at_rest.store(rule.is_at_rest(), Relaxed);
        let states = [self.0.is_shut.swap(rule.is_shut(), Relaxed), rule.is_shut()];
        drop(state);
        self.0.watch.observe(states, &self.0.is_shut);
        result
    }
}

impl Default for RetryBudget {
    fn default() -> Self {
        Self::new(100)
    }
}

/// Two budgets are equal when they are the same bucket.
impl PartialEq for RetryBudget {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for RetryBudget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} tokens", self.available(), self.update(0, |rule| rule.capacity))
    }
}

/// Held by a call whose next attempt needs a token, and while that attempt runs.
pub(crate) struct Ticket {
    budget: RetryBudget,
    /// A token was taken ahead of the wait. It goes back if the call ends first.
    has_token: bool,
    /// It is among the budget's `tickets`.
    in_crowd: bool,
}

impl Ticket {
    pub(crate) fn budget(&self) -> &RetryBudget {
        &self.budget
    }

    fn update<T>(&self, change: impl FnOnce(&mut Rule) -> T) -> T {
        self.budget.update(self.in_crowd.into(), change)
    }

    /// Takes the next turn's token now, if there is one and the breaker is not shut.
    pub(crate) fn reserve(&mut self) -> bool {
        self.has_token = self.update(|rule| !rule.is_shut() && rule.take());
        self.has_token
    }

    /// A call that sleeps for long must not make a lone caller look like one of a crowd.
    pub(crate) fn before_wait(&mut self, wait: Duration) {
        self.set_in_crowd(wait < LONG_WAIT);
    }

    fn set_in_crowd(&mut self, in_crowd: bool) {
        match (std::mem::replace(&mut self.in_crowd, in_crowd), in_crowd) {
            (false, true) => _ = self.budget.0.tickets.fetch_add(1, Relaxed),
            (true, false) => _ = self.budget.0.tickets.fetch_sub(1, Relaxed),
            _ => {}
        }
    }

    /// Lets a wait that a test skips count as time, so that the budget refills.
    pub(crate) fn skip_time(&self, wait: Duration) {
        self.update(|rule| rule.advance(wait, false));
    }

    /// Whether the attempt may start.
    pub(crate) fn fund(&mut self, turn: Turn) -> bool {
        std::mem::take(&mut self.has_token) || self.update(|rule| rule.fund(turn))
    }

    /// Learns from the attempt.
    pub(crate) fn record(&self, outcome: Outcome) {
        self.update(|rule| rule.record(outcome));
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        if self.has_token {
            self.update(|rule| rule.add(1.0));
        }
        self.set_in_crowd(false);
    }
}
