//! A6's `retryThrottling`: the tokens that all calls on a channel share.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::json::Throttling;

/// Counts in thousandths of a token.
#[derive(Debug)]
pub(super) struct Throttle {
    tokens: AtomicU32,
    most: u32,
    per_success: u32,
}

impl Throttle {
    const PER_FAILURE: u32 = 1000;

    pub(super) fn new(config: Throttling) -> Self {
        let most = config.max_tokens.0;
        Self { tokens: AtomicU32::new(most), most, per_success: config.token_ratio.0 }
    }

    /// A full bucket is not written, so healthy calls do not contend for it.
    pub(super) fn record_success(&self) {
        _ = self.tokens.fetch_update(Relaxed, Relaxed, |tokens| {
            (tokens < self.most).then(|| tokens.saturating_add(self.per_success).min(self.most))
        });
    }

    pub(super) fn record_failure(&self) {
        let spend = |tokens: u32| Some(tokens.saturating_sub(Self::PER_FAILURE));
        _ = self.tokens.fetch_update(Relaxed, Relaxed, spend);
    }

    pub(super) fn allows_retry(&self) -> bool {
        self.tokens.load(Relaxed) > self.most / 2
    }
}
