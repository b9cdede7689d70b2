//! The one table of timing fields.
//!
//! From a row come the field itself, its merge, its checks, its builder methods, its getter on
//! `RetryPolicy`, its key in config files and its `PolicyField`. A new field needs a row here, one
//! in the macros' `attr/keys.rs`, and the code that acts on it.

/// Passes the table to the macro `$callback`.
macro_rules! with_fields {
    ($callback:ident) => {
        $callback! {
            // `name, Variant: Kind(type)`, and then the default, which may read the other fields,
            // or for a limit, which is off by default, the builder method that lifts it.

            /// The wait before the first retry. Some layer must set it. Zero retries at once, and
            /// needs an attempt or time limit.
            initial_interval, InitialInterval: Wait(Duration) = |_| Duration::ZERO;
            /// The factor by which each wait exceeds the one before: finite and at least 1. Default 2.
            backoff_coefficient, BackoffCoefficient: Factor(f64) = |_| 2.0;
            /// The cap on the computed wait. Default 100 times the merged `initial_interval`.
            maximum_interval, MaximumInterval: Wait(Duration)
                = |fields| fields.initial_interval().saturating_mul(100);
            /// The most attempts to make, the first included. Default unlimited. In the builder,
            /// zero leaves it unset.
            maximum_attempts, MaximumAttempts: Count(Option<u32>), unlimited_attempts(u32);
            /// The time after which no attempt starts. It never cuts an attempt.
            expiration, Expiration: TimeLimit(Option<Duration>), no_expiration(Duration);
            /// The time after which no attempt starts and the running one is cut.
            total_timeout, TotalTimeout: TimeLimit(Option<Duration>), no_total_timeout(Duration);
            /// The time after which an attempt is cut, and fails as `TimedOut`.
            attempt_timeout, AttemptTimeout: TimeLimit(Option<Duration>), no_attempt_timeout(Duration);
            /// The factor by which `attempt_timeout` grows per attempt: finite and at least 1. Default 1.
            attempt_timeout_multiplier, AttemptTimeoutMultiplier: Factor(f64) = |_| 1.0;
            /// The cap on the growth of `attempt_timeout`.
            maximum_attempt_timeout, MaximumAttemptTimeout: TimeCap(Option<Duration>),
                no_maximum_attempt_timeout(Duration);
            /// How waits are randomised. Default [`Jitter::None`].
            jitter, Jitter: Jitter(Jitter) = |_| Jitter::None;
            /// The longest server hint to wait for; a longer one stops the call. Default one hour.
            maximum_retry_after, MaximumRetryAfter: Wait(Duration) = |_| Duration::from_secs(3600);
            /// An attempt that ran this long fails as if it were the first: the wait, the attempt
            /// limit and `expiration` start again. `total_timeout` does not.
            reset_after, ResetAfter: TimeLimit(Option<Duration>), no_reset_after(Duration);
        }
    };
}
pub(crate) use with_fields;
