//! A `RetryError`, and what it means to an outer policy.

use std::error::Error;
use std::io::{self};
use std::sync::Arc;

use anyhow::anyhow;
use method_retry::{Aborted, Failure, RetryError, StopReason, method_retry};

use crate::errors::{BoxError, Outer, Wrapper, inner, invalid};
use crate::support::ApiError::{self, Busy, CalledOff, Corrupt, NotFound, Status, Throttled};
use crate::support::{Flaky, every, secs};

#[tokio::test(start_paused = true)]
async fn a_retry_error_means_what_its_last_error_means() {
    macro_rules! each {
        ($($outer:ty),*) => {$(
            assert_stopped!($outer: inner(Corrupt, every(1)));
            assert_retried!($outer: inner(Busy, every(1).maximum_attempts(1)));
            assert_stopped!($outer: inner(Busy, every(1).maximum_attempts(1)), do_not_retry = [Busy]);
            assert_stopped!($outer: inner(invalid().into_inner(), every(1)));
            assert_cancelled!($outer: inner(CalledOff, every(1)));
            assert_stopped!($outer: invalid());
        )*};
    }
    each!(RetryError<ApiError>, anyhow::Error, BoxError);
    assert_stopped!(anyhow::Error: Wrapper(inner(Corrupt, every(1))));
    assert_cancelled!(Wrapper<RetryError<ApiError>>: Wrapper(inner(CalledOff, every(1))));
    assert_stopped!(Wrapper<RetryError<ApiError>>: Wrapper(invalid()));

    let aborted = || Aborted::from(invalid().invalid_options().unwrap().clone());
    assert!(aborted().is_non_retryable() && aborted().failure_type() == "InvalidOptions");
    assert_stopped!(ApiError: invalid().into_inner());
    assert_stopped!(io::Error: Aborted::from(invalid().invalid_options().unwrap().clone()));
}

#[tokio::test(start_paused = true)]
async fn the_source_of_a_retry_error_is_the_last_error() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn erased() -> anyhow::Result<()> {
        Err(NotFound.into())
    }

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2, attempt = attempt)]
    async fn plain() -> Result<(), u32> {
        Err(attempt.number())
    }

    let error = erased().detailed().await.unwrap_err();
    assert_eq!(error.source().unwrap().downcast_ref(), Some(&NotFound));
    assert_eq!(error.to_string(), "gave up after 2 attempts (attempt limit reached)");
    let whole = "gave up after 2 attempts (attempt limit reached): no such user";
    assert_eq!(format!("{error:#}"), whole);
    assert_eq!(format!("{:#}", anyhow!(error)), whole);
    assert_eq!(inner(Corrupt, every(1)).source().unwrap().downcast_ref(), Some(&Corrupt));
    assert_eq!(
        format!("{:#}", inner(Corrupt, every(1))),
        "gave up after 1 attempt (not retryable): corrupt record"
    );

    assert_eq!(plain().await, Err(2));
    let error = plain().detailed().await.unwrap_err();
    assert_eq!(error.source().unwrap().to_string(), "2");
    assert_eq!(
        format!("{error:?}"),
        "RetryError { reason: MaximumAttempts, attempts: 2, last_error: Some(2) }"
    );
    assert_eq!(error.into_last_error(), Some(2));
}

#[tokio::test(start_paused = true)]
async fn options_on_an_inner_call_change_nothing_for_the_outer() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 1)]
    async fn inner<E: Failure>(error: fn(ApiError) -> E, from: ApiError) -> Result<(), E> {
        Err(error(from))
    }

    macro_rules! each {
        ($($hold:expr),*) => {$({
            #[method_retry(initial_interval_secs = 1, maximum_attempts = 2, do_not_retry = [NotFound, "Status"])]
            async fn outer(error: ApiError) -> anyhow::Result<()> {
                Ok(inner($hold, error).with_options(&every(1).build()).await?)
            }
            for (error, waited) in [(Busy, 1), (Corrupt, 0), (NotFound, 0), (Status(1), 0), (Throttled(secs(9)), 9)] {
                let clock = Flaky::new(0);
                outer(error.clone()).await.unwrap_err();
                assert_eq!(clock.elapsed(), waited * 1000, "{error} in {}", stringify!($hold));
            }
        })*};
    }
    each!(
        |it| it,
        Outer::Caused,
        io::Error::other,
        BoxError::from,
        |it| anyhow!("text").context(it),
        |it| Arc::new(anyhow!("text").context(it))
    );
}

#[tokio::test(start_paused = true)]
async fn a_last_error_that_has_only_text_is_printed_as_that_text() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 1)]
    async fn text() -> Result<(), String> {
        Err("refused".into())
    }
    assert_eq!(text().detailed().await.unwrap_err().source().unwrap().to_string(), "refused");
}

#[tokio::test(start_paused = true)]
async fn a_last_error_that_is_no_failure_is_the_source_itself() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 1)]
    async fn foreign() -> Result<(), std::fmt::Error> {
        Err(std::fmt::Error)
    }
    assert!(foreign().detailed().await.unwrap_err().source().unwrap().is::<std::fmt::Error>());
}

#[test]
fn two_calls_that_are_aborted_alike_give_equal_errors() {
    assert_eq!(invalid().into_inner(), invalid().into_inner());
}
