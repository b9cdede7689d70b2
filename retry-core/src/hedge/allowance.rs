//! The cap on the extra load.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

/// The most copies that can be saved up for attempts that have not started.
const SAVINGS: f64 = 10.0;

/// Each attempt earns `share` of a copy, and a copy is sent only once it has been earned.
///
/// Earnings follow from the count of attempts, so only an attempt that needs a copy takes the lock.
pub(super) struct Allowance {
    pub(super) share: f64,
    attempts: AtomicU64,
    spending: Mutex<Spending>,
}

#[derive(Default)]
struct Spending {
    /// The copies that were sent or have lapsed.
    spent: f64,
    /// The part of `spent` that lapsed last.
    lapsed: Range<f64>,
    /// The attempts that had started by then.
    attempts_at_lapse: u64,
}

impl Allowance {
    pub(super) fn new(share: f64) -> Self {
        Self { share, attempts: 0.into(), spending: Mutex::default() }
    }

    /// Counts an attempt, and gives the number of those before it.
    #[inline]
    pub(super) fn count_attempt(&self) -> u64 {
        self.attempts.fetch_add(1, Relaxed)
    }

    /// Takes a copy for the attempt that [`count_attempt`](Self::count_attempt) gave `index`.
    ///
    /// Only what was earned before that attempt can lapse. So a thousand attempts that start
    /// together keep their whole share, in whatever order they ask.
    #[expect(clippy::cast_precision_loss, reason = "it is exact for 2^53 attempts")]
    pub(super) fn take(&self, index: u64) -> bool {
        let mut spending = self.spending.lock().unwrap_or_else(PoisonError::into_inner);
        let Spending { spent, lapsed, attempts_at_lapse } = &mut *spending;
        let attempts = self.attempts.load(Relaxed);
        let too_old = (index + 1) as f64 * self.share - SAVINGS;
        if index < *attempts_at_lapse {
            // This attempt was already running, so what was earned since it began comes back.
            let end = too_old.clamp(lapsed.start, lapsed.end);
            *spent -= lapsed.end - end;
            lapsed.end = end;
        } else if too_old > *spent {
            (*lapsed, *spent, *attempts_at_lapse) = (*spent..too_old, too_old, attempts);
        }
        let is_earned = *spent + 1.0 <= attempts as f64 * self.share;
        if is_earned {
            *spent += 1.0;
        }
        is_earned
    }
}
