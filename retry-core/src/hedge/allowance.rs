//! The cap on the extra load.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The most copies that can be saved up for attempts that have not started.
const SAVINGS: f64 = 10.0;

/// Each attempt earns `share` of a copy, and a copy is sent only once it has been earned.
///
/// Earnings follow from the count of attempts, so an attempt that needs no copy writes nothing else.
pub(super) struct Allowance {
    pub(super) share: f64,
    attempts: AtomicU64,
    /// The copies that were sent or have lapsed, as the bits of an `f64`.
    spent: AtomicU64,
}

impl Allowance {
    pub(super) fn new(share: f64) -> Self {
        Self { share, attempts: 0.into(), spent: 0.0_f64.to_bits().into() }
    }

    /// Counts an attempt, and gives the number of those before it.
    #[inline]
    pub(super) fn count_attempt(&self) -> u64 {
        self.attempts.fetch_add(1, Relaxed)
    }

    /// Takes a copy for the attempt that [`count_attempt`](Self::count_attempt) gave `index`.
    ///
    /// Only what was earned before that attempt can lapse. So a thousand attempts that start
    /// together keep their whole share.
    #[expect(clippy::cast_precision_loss, reason = "it is exact for 2^53 attempts")]
    pub(super) fn take(&self, index: u64) -> bool {
        let earned = self.attempts.load(Relaxed) as f64 * self.share;
        let lapsed = (index + 1) as f64 * self.share - SAVINGS;
        let spend = |spent| {
            let spent = f64::from_bits(spent).max(lapsed) + 1.0;
            (spent <= earned).then_some(spent.to_bits())
        };
        self.spent.fetch_update(Relaxed, Relaxed, spend).is_ok()
    }
}
