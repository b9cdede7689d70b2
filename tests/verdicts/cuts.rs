//! A cut attempt passes the same filters as any other.

use std::io::{self, ErrorKind};

use method_retry::{Aborted, FailureClass, method_retry, retry_if};

use crate::errors::BoxError;
use crate::support::ApiError::{self, Busy, Corrupt};
use crate::support::{every, secs};

/// How many attempts a function with these keys makes, when an override cuts each.
macro_rules! attempts {
    ($type:ty $(, $($keys:tt)*)?) => {{
        #[method_retry(initial_interval_secs = 1, maximum_attempts = 3 $(, $($keys)*)?)]
        async fn hang() -> Result<(), $type> {
            std::future::pending().await
        }
        let error = hang().with_options(&every(1).attempt_timeout(secs(1)).build()).await.unwrap_err();
        assert!(error.last_error().is_none());

        // An engine reaches the same verdict, with the names that it takes from the policy.
        let (cut, policy) = (hang().if_cut(1), hang().policy().unwrap());
        let variants = policy.do_not_retry_patterns().iter().filter_map(|it| it.failure_type());
        let mut names = policy.do_not_retry().iter().map(String::as_str).chain(variants.map(|it| -> &str { it }));
        let is_retried = cut.class == FailureClass::TimedOut && !names.any(|it| cut.is_named(it));
        assert_eq!(is_retried, error.attempts() > 1);
        error.attempts()
    }};
}

#[tokio::test(start_paused = true)]
async fn its_name_is_timed_out() {
    assert_eq!(attempts!(ApiError), 3);
    assert_eq!(attempts!(String), 3);
    assert_eq!(attempts!(ApiError, retry_only = ["TimedOut"]), 3);
    assert_eq!(attempts!(ApiError, retry_only = ["Busy"]), 1);
    assert_eq!(attempts!(ApiError, do_not_retry = ["TimedOut"]), 1);
    assert_eq!(attempts!(String, do_not_retry = ["TimedOut"]), 1);
}

#[tokio::test(start_paused = true)]
async fn filters_see_the_error_that_it_converts_to() {
    assert_eq!(attempts!(ApiError, retry_if = |_| false), 1);
    assert_eq!(attempts!(ApiError, retry_if = |error| matches!(error, ApiError::Aborted(_))), 3);
    assert_eq!(attempts!(ApiError, do_not_retry = [ApiError::Aborted]), 1);
    assert_eq!(attempts!(ApiError, retry_only = [ApiError::Aborted]), 3);
    assert_eq!(attempts!(ApiError, retry_only = [Busy]), 1);
    assert_eq!(attempts!(io::Error, do_not_retry = [ErrorKind::TimedOut]), 1);
    assert_eq!(attempts!(anyhow::Error, do_not_retry = [type Aborted]), 1);
    assert_eq!(attempts!(ApiError, classify = |_, _| Some(FailureClass::NonRetryable)), 1);
    assert_eq!(attempts!(u16, map_aborted = |_| 504, retry_only = [500..]), 3);
    assert_eq!(attempts!(u16, map_aborted = |_| 504, do_not_retry = [504]), 1);
    assert_eq!(attempts!(ApiError, map_aborted = |_| Corrupt), 3);
}

#[tokio::test(start_paused = true)]
async fn a_filter_that_cannot_be_asked_allows_no_retry() {
    assert_eq!(attempts!(u16, retry_if = |_| true), 1);
    assert_eq!(attempts!(u16, retry_only = [500..]), 1);
    assert_eq!(attempts!(u16, do_not_retry = [404]), 3);
    assert_eq!(attempts!(u16, classify = |_, _| None), 3);
}

#[tokio::test(start_paused = true)]
async fn a_closure_filters_it_too() {
    async fn attempts<E: std::fmt::Debug + 'static>(answer: bool) -> u32 {
        let options = every(1).maximum_attempts(3).attempt_timeout(secs(1)).build();
        let call = retry_if(&options, std::future::pending::<Result<(), E>>, |_| answer);
        call.await.unwrap_err().attempts()
    }
    assert_eq!(attempts::<io::Error>(false).await, 1);
    assert_eq!(attempts::<io::Error>(true).await, 3);
    assert_eq!(attempts::<anyhow::Error>(true).await, 3);
    assert_eq!(attempts::<BoxError>(true).await, 3);
    #[cfg(feature = "eyre")]
    assert_eq!(attempts::<eyre::Report>(true).await, 3);
    assert_eq!(attempts::<Aborted>(true).await, 3);
    assert_eq!(attempts::<ApiError>(true).await, 3);
    assert_eq!(attempts::<String>(true).await, 1);
}
