//! What an error says for itself.

use std::error::Error;
use std::num::ParseIntError;
use std::sync::Arc;

use method_retry::{
    ApplicationFailure, Cancelled, Failure, FailureClass, StopReason, method_retry,
};

use crate::errors::{BoxError, Outer, Wrapper, inner, invalid, parse_error};
use crate::support::ApiError::{self, Busy, CalledOff, Corrupt, NotFound};
use crate::support::{Flaky, every, secs};

#[tokio::test(start_paused = true)]
async fn flags_outrank_lists_and_filters() {
    assert_stopped!(ApiError: Corrupt, retry_if = |_| true);
    assert_cancelled!(ApiError: CalledOff, retry_if = |_| panic!("a cancellation reached a filter"), do_not_retry = [CalledOff]);
    assert_cancelled!(Cancelled: Cancelled);
    assert_cancelled!(Wrapper<Cancelled>: Wrapper(Cancelled));
    assert_stopped!(Wrapper<ApiError>: Wrapper(Corrupt));
    assert_stopped!(ApiError: Busy, retry_if = |error| *error != Busy);
    assert_retried!(ApiError: NotFound, retry_if = |error| *error != Busy);
    assert_stopped!(ApplicationFailure: ApplicationFailure::non_retryable("Bad", "no"));
    assert_stopped!(ApplicationFailure: ApplicationFailure::new("Bad", "no"), do_not_retry = ["Bad"]);
    assert_retried!(ApplicationFailure: ApplicationFailure::new("Bad", "no"), do_not_retry = ["bad", "Ba"]);
}

#[tokio::test(start_paused = true)]
async fn a_panic_is_not_retried() {
    #[method_retry(initial_interval_secs = 1)]
    async fn run(flaky: Arc<Flaky>) -> Result<usize, ApiError> {
        Ok(flaky.hit().unwrap())
    }
    let flaky = Arc::new(Flaky::always());
    assert!(tokio::spawn(run(flaky.clone())).await.unwrap_err().is_panic());
    assert_eq!(flaky.attempts(), 1);
}

#[test]
fn an_application_failure_keeps_its_parts() {
    let failure = ApplicationFailure::new("Declined", "no funds")
        .with_details("card 42")
        .with_cause(parse_error())
        .with_retry_after(secs(2));
    assert_eq!(
        (failure.to_string().as_str(), failure.message()),
        ("Declined: no funds", "no funds")
    );
    assert!(failure.source().unwrap().is::<ParseIntError>());
    let erased: BoxError = Outer::Other { inner: failure.into() }.into();
    assert_eq!((erased.details(), erased.retry_after()), (Some("card 42"), Some(secs(2))));
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_shows_through_any_wrapper() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 3)]
    async fn generic<E: Error + Clone>(error: E) -> Result<(), E> {
        Err(error)
    }
    assert_eq!(generic(Cancelled).detailed().await.unwrap_err().reason(), StopReason::Cancelled);
    assert_eq!(generic(invalid()).detailed().await.unwrap_err().attempts(), 1);
    assert_eq!(generic(inner(Corrupt, every(1))).detailed().await.unwrap_err().attempts(), 1);
    assert_cancelled!(Outer: Outer::Caused(CalledOff));
    assert_cancelled!(anyhow::Error: Outer::Caused(CalledOff));
}

#[test]
fn the_errors_of_the_library_have_names_and_flags() {
    let options = invalid().invalid_options().unwrap().clone();
    let facts = |it: &dyn Failure| (it.failure_type().to_owned(), FailureClass::of(it));
    assert_eq!(facts(&Cancelled), ("Cancelled".into(), FailureClass::Cancelled));
    assert_eq!(facts(&options), ("InvalidOptions".into(), FailureClass::NonRetryable));
    assert_eq!(facts(&inner(Corrupt, every(1))), ("Corrupt".into(), FailureClass::NonRetryable));
    assert_eq!(Cancelled.to_string(), "cancelled");
}

#[test]
fn the_outermost_failure_is_found_in_an_erased_error() {
    #[derive(Debug, thiserror::Error)]
    #[error(transparent)]
    struct Clear(Cancelled);

    let found = |error: &(dyn Error + 'static)| {
        let failure = method_retry::find_failure(error)?;
        Some((failure.failure_type().to_owned(), failure.is_cancelled()))
    };
    assert_eq!(found(&Wrapper(ApiError::Busy)), Some(("Busy".into(), false)));
    assert_eq!(found(&Cancelled), Some(("Cancelled".into(), true)));
    assert_eq!(found(&Clear(Cancelled)), Some(("Cancelled".into(), true)));
    assert_eq!(found(&std::fmt::Error), None);
}

#[test]
fn the_source_of_an_application_failure_says_its_verdict() {
    let later = ApplicationFailure::new("Busy", "later");
    let failures = [
        ApplicationFailure::non_retryable("Declined", "no"),
        later.clone(),
        later.with_retry_after(std::time::Duration::from_secs(2)),
    ];
    let sources = failures.map(|failure| failure.source().unwrap().to_string());
    assert_eq!(sources, ["not retryable", "retryable", "retryable after 2s"]);
}
