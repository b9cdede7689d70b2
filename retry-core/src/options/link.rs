//! How a call finds its function's part of the installed config.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use super::fields::FirstLimits;
use crate::budget::RetryBudget;

const BUDGET_SLOTS: usize = 4;

/// A `static` of each annotated function. Calls only read it.
#[derive(Debug)]
pub struct ConfigLink {
    summary: AtomicU64,
    /// The first few budgets that configs gave the function. They stay for the life of the process,
    /// so that a call can use one without holding a config. Later ones are read from the config.
    budgets: [OnceLock<RetryBudget>; BUDGET_SLOTS],
    /// The place of the function's part in the config, or the maximum if it has none.
    index: AtomicUsize,
}

/// All that a first success needs from the config, in one word so that it is read whole. Zero is
/// nothing. The low byte holds flags, and the rest the first timeout in nanoseconds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Summary(u64);

impl Summary {
    /// The summary is incomplete, so the call must read the installed config.
    pub(crate) const READ_CONFIG: Self = Self(1);
    pub(crate) const NOTHING: Self = Self(0);

    const SETS_LIMITS: u64 = 1 << 1;
    const NEEDS_CLOCK: u64 = 1 << 2;
    const SETS_BUDGET: u64 = 1 << 3;
    /// Three bits hold the budget's slot. One past the last means no budget.
    const SLOT_SHIFT: u32 = 4;
    const TIMEOUT_SHIFT: u32 = 8;

    /// Adds the `first_limits` of the merged fields.
    pub(crate) fn with_limits(
        self,
        FirstLimits { needs_clock, timeout }: FirstLimits,
    ) -> Option<Self> {
        let nanos = u64::try_from(timeout.unwrap_or_default().as_nanos()).ok()?;
        let timeout = nanos.checked_mul(1 << Self::TIMEOUT_SHIFT)?;
        Some(Self(
            self.0 | Self::SETS_LIMITS | timeout | if needs_clock { Self::NEEDS_CLOCK } else { 0 },
        ))
    }

    /// Records the budget's slot, or that the budget is off.
    pub(crate) fn with_budget(
        self,
        link: &ConfigLink,
        budget: Option<&RetryBudget>,
    ) -> Option<Self> {
        let slot = match budget {
            Some(budget) => {
                link.budgets.iter().position(|it| it.get_or_init(|| budget.clone()) == budget)?
            }
            None => BUDGET_SLOTS,
        };
        Some(Self(self.0 | Self::SETS_BUDGET | (slot as u64) << Self::SLOT_SHIFT))
    }

    #[inline]
    pub(crate) fn is_nothing(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub(crate) fn is_complete(self) -> bool {
        self.0 & Self::READ_CONFIG.0 == 0
    }

    /// The limits, if the config sets any.
    #[inline]
    pub(crate) fn limits(self) -> Option<FirstLimits> {
        let nanos = self.0 >> Self::TIMEOUT_SHIFT;
        (self.0 & Self::SETS_LIMITS != 0).then(|| FirstLimits {
            needs_clock: self.0 & Self::NEEDS_CLOCK != 0,
            timeout: (nanos > 0).then(|| Duration::from_nanos(nanos)),
        })
    }

    /// The config's budget if it sets one, and otherwise the attribute's `own`.
    #[inline]
    pub(crate) fn budget<'a>(
        self,
        link: &'a ConfigLink,
        own: Option<&'a RetryBudget>,
    ) -> Option<&'a RetryBudget> {
        if self.0 & Self::SETS_BUDGET == 0 {
            return own;
        }
        link.budgets.get((self.0 >> Self::SLOT_SHIFT & 0b111) as usize)?.get()
    }
}

impl ConfigLink {
    /// A function that no config has reached.
    #[must_use]
    pub const fn unset() -> Self {
        Self {
            summary: AtomicU64::new(0),
            budgets: [const { OnceLock::new() }; BUDGET_SLOTS],
            index: AtomicUsize::new(usize::MAX),
        }
    }

    #[inline]
    pub(crate) fn summary(&self) -> Summary {
        Summary(self.summary.load(Acquire))
    }

    pub(crate) fn set_summary(&self, summary: Summary) {
        self.summary.store(summary.0, Release);
    }

    #[inline]
    pub(crate) fn index(&self) -> Option<usize> {
        Some(self.index.load(Acquire)).filter(|&index| index != usize::MAX)
    }

    pub(crate) fn set_index(&self, index: Option<usize>) {
        self.index.store(index.unwrap_or(usize::MAX), Release);
    }
}
