//! The hedge as calls share it.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::allowance::Allowance;
use super::latencies::Latencies;

const DEFAULT_EXTRA_LOAD: f64 = 0.05;

/// Starts a second copy of a slow attempt, takes the first success and drops the other copy.
///
/// Use it only for work that is safe to run twice at once, and to drop midway. Calls share it and
/// its clones: make one for each kind of request, and keep it. It adds at most 5% to their load,
/// so a new one sends no copy before its 20th attempt.
///
/// ```
/// use std::sync::LazyLock;
/// use method_retry::{Hedge, method_retry};
///
/// static READS: LazyLock<Hedge> = LazyLock::new(Hedge::new);
///
/// #[method_retry(initial_interval_ms = 100, maximum_attempts = 3, hedge = READS)]
/// async fn read(key: &str) -> std::io::Result<String> {
///     Ok(format!("the value of {key}"))
/// }
/// ```
#[derive(Clone)]
pub struct Hedge(Arc<Shared>);

struct Shared {
    allowance: Allowance,
    delay: Delay,
}

enum Delay {
    Fixed(Duration),
    Learnt(Latencies),
}

impl Hedge {
    /// Learns its delay: the time that 4% of recent attempts outlast, or in general four fifths of
    /// the [extra load](Self::extra_load). It sends no copy until it has seen 32 attempts.
    #[must_use]
    pub fn new() -> Self {
        Self::with(Delay::Learnt(Latencies::new(DEFAULT_EXTRA_LOAD)), DEFAULT_EXTRA_LOAD)
    }

    /// Sends the copy once an attempt has run for `delay`.
    #[must_use]
    pub fn after(delay: Duration) -> Self {
        Self::with(Delay::Fixed(delay), DEFAULT_EXTRA_LOAD)
    }

    /// A new hedge like this one, whose copies are at most `share` of its attempts. The default is
    /// 0.05. With 1 every slow attempt gets a copy, and with 0 none does.
    ///
    /// # Panics
    ///
    /// If `share` is not from 0 to 1.
    #[must_use]
    #[track_caller]
    pub fn extra_load(self, share: f64) -> Self {
        assert!(
            (0.0..=1.0).contains(&share),
            "`extra_load` takes a share from 0 to 1, such as 0.05 for 5%, not {share}"
        );
        let delay = match self.0.delay {
            Delay::Fixed(delay) => Delay::Fixed(delay),
            Delay::Learnt(_) => Delay::Learnt(Latencies::new(share)),
        };
        Self::with(delay, share)
    }

    /// How long an attempt that starts now would run alone, or `None` if that is not yet learnt.
    #[must_use]
    #[inline]
    pub fn delay(&self) -> Option<Duration> {
        match &self.0.delay {
            Delay::Fixed(delay) => Some(*delay),
            Delay::Learnt(latencies) => latencies.delay(),
        }
    }

    fn with(delay: Delay, share: f64) -> Self {
        Self(Arc::new(Shared { allowance: Allowance::new(share), delay }))
    }

    #[inline]
    pub(super) fn allowance(&self) -> &Allowance {
        &self.0.allowance
    }

    #[inline]
    pub(super) fn latencies(&self) -> Option<&Latencies> {
        match &self.0.delay {
            Delay::Fixed(_) => None,
            Delay::Learnt(latencies) => Some(latencies),
        }
    }
}

impl Default for Hedge {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Hedge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Hedge").field("delay", &self.delay()))
            .field("extra_load", &self.allowance().share)
            .finish()
    }
}
