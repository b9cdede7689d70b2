//! A limit on retries that many calls share.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// A lock-free token bucket that bounds the retries of every call that uses it or a clone of it.
///
/// It starts full. Each retry takes a token and each success returns part of one, so in an outage
/// the extra load stops when the bucket is empty. First attempts are never refused. The default
/// holds 100 tokens, and a success returns a tenth of one.
#[derive(Clone)]
pub struct RetryBudget(Arc<Bucket>);

/// Counts in parts of a token, so that the arithmetic is exact.
struct Bucket {
    parts: AtomicU64,
    capacity: u64,
    per_token: u64,
    per_success: u64,
}

impl RetryBudget {
    /// A bucket of `tokens`, in which ten successes earn one back.
    #[must_use]
    pub fn new(tokens: u32) -> Self {
        Self::with_refill(tokens, 10)
    }

    /// A bucket of `tokens`, in which `successes_per_token` successes earn one back.
    /// With zero, it never refills.
    #[must_use]
    pub fn with_refill(tokens: u32, successes_per_token: u32) -> Self {
        let per_token = u64::from(successes_per_token.max(1));
        let capacity = u64::from(tokens) * per_token;
        Self(Arc::new(Bucket {
            parts: AtomicU64::new(capacity),
            capacity,
            per_token,
            per_success: u64::from(successes_per_token > 0),
        }))
    }

    /// The whole tokens in the bucket now.
    #[must_use]
    pub fn available(&self) -> u32 {
        u32::try_from(self.0.parts.load(Relaxed) / self.0.per_token).unwrap_or(u32::MAX)
    }

    /// Reserves a token for a retry.
    pub(crate) fn reserve(&self) -> Option<Token> {
        let take = |parts: u64| parts.checked_sub(self.0.per_token);
        let taken = self.0.parts.fetch_update(Relaxed, Relaxed, take).is_ok();
        taken.then(|| Token(Some(self.clone())))
    }

    pub(crate) fn holds_back(&self) -> bool {
        false
    }

    pub(crate) fn fails_fast(&self) -> bool {
        true
    }

    pub(crate) fn record_failure(&self, _: crate::failure::FailureClass) {}

    pub(crate) fn record_success(&self, _: bool) {
        self.add(self.0.per_success);
    }

    fn add(&self, amount: u64) {
        let capacity = self.0.capacity;
        // A full bucket is not written, so healthy calls do not contend for it.
        let add = |parts: u64| (parts < capacity).then(|| capacity.min(parts + amount));
        _ = self.0.parts.fetch_update(Relaxed, Relaxed, add);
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
        let tokens = self.0.capacity / self.0.per_token;
        write!(f, "{} of {tokens} tokens", self.available())
    }
}

/// A reserved token. It goes back if the call is dropped before its retry starts.
#[derive(Default)]
pub(crate) struct Token(Option<RetryBudget>);

impl Token {
    #[inline]
    pub(crate) fn spend(mut self) {
        self.0 = None;
    }
}

impl Drop for Token {
    #[inline]
    fn drop(&mut self) {
        if let Some(budget) = &self.0 {
            budget.add(budget.0.per_token);
        }
    }
}
