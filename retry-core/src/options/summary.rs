//! What a first attempt needs to know of a layer, worked out once so that calls need not merge.

use std::time::Duration;

use super::Fields;
use super::validate::is_below;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    /// No field is set.
    pub(crate) empty: bool,
    /// The layer is a valid policy by itself.
    pub(crate) valid: bool,
    /// The layer breaks no rule by itself, though it may be incomplete.
    pub(crate) sound: bool,
    pub(crate) start: Start,
}

/// The time limits on a first attempt.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start {
    /// Some limit needs the clock.
    pub(crate) timed: bool,
    pub(crate) timeout: Option<Duration>,
}

impl Fields {
    pub(crate) const fn summary(&self) -> Summary {
        Summary {
            empty: self.is_empty(),
            valid: self.fault().is_none(),
            sound: self.partial_fault().is_none(),
            start: self.start(),
        }
    }

    #[inline(always)]
    pub(crate) const fn can_cut(&self) -> bool {
        self.attempt_timeout.flatten().is_some() || self.total_timeout.flatten().is_some()
    }

    #[inline(always)]
    pub(crate) const fn start(&self) -> Start {
        let timeout = sooner(self.attempt_timeout.flatten(), self.total_timeout.flatten());
        Start { timed: timeout.is_some() || self.expiration.flatten().is_some(), timeout }
    }
}

/// The tighter of two optional limits.
#[inline(always)]
pub(crate) const fn sooner(left: Option<Duration>, right: Option<Duration>) -> Option<Duration> {
    if right.is_none() || is_below(left, right) { left } else { right }
}
