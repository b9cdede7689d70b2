//! Assertions on how an annotated function stops.

/// Why a function with these keys stops, when it always fails with `$error`.
macro_rules! stop {
    ($type:ty: $error:expr $(, $($keys:tt)*)?) => {{
        #[method_retry(initial_interval_secs = 1, maximum_attempts = 3 $(, $($keys)*)?)]
        async fn run() -> Result<(), $type> {
            Err($error.into())
        }
        let error = run().detailed().await.unwrap_err();
        let attempts = if error.reason() == StopReason::MaximumAttempts { 3 } else { 1 };
        assert_eq!(error.attempts(), attempts);
        error.reason()
    }};
}

macro_rules! assert_retried {
    ($($case:tt)*) => { assert_eq!(stop!($($case)*), StopReason::MaximumAttempts) };
}

macro_rules! assert_stopped {
    ($($case:tt)*) => { assert_eq!(stop!($($case)*), StopReason::NonRetryable) };
}

macro_rules! assert_cancelled {
    ($($case:tt)*) => { assert_eq!(stop!($($case)*), StopReason::Cancelled) };
}

/// Asserts that a function with these keys waits this many seconds after its first attempt.
macro_rules! assert_waits {
    ($seconds:literal, $type:ty: $error:expr $(, $($keys:tt)*)?) => {{
        #[method_retry(initial_interval_secs = 1, maximum_attempts = 2 $(, $($keys)*)?)]
        async fn run() -> Result<(), $type> {
            Err($error.into())
        }
        let start = tokio::time::Instant::now();
        assert!(run().await.is_err());
        assert_eq!(start.elapsed().as_secs(), $seconds);
    }};
}
