//! Names in `do_not_retry`, and the lists that are set at run time.

use std::io::{self, ErrorKind};
use std::num::ParseIntError;

use anyhow::anyhow;
use method_retry::{
    Failure, FailureClass, RetryOptions, RetryOptionsBuilder, StopReason, find_failure,
    method_retry, retry,
};

use crate::errors::{BoxError, ByHand, db, parse_error};
use crate::support::ApiError::{self, Busy, Corrupt, NotFound, Status};
use crate::support::every;

#[tokio::test(start_paused = true)]
async fn run_time_lists_replace_clear_or_add() {
    #[method_retry(
        initial_interval_secs = 1,
        maximum_attempts = 2,
        do_not_retry = [NotFound, "Status"],
        retry_if = |error| *error != db(0),
        options = options,
    )]
    async fn run(error: ApiError, options: RetryOptions) -> Result<(), ApiError> {
        Err(error)
    }

    async fn stopped(options: RetryOptionsBuilder, overrides: RetryOptionsBuilder) -> [bool; 5] {
        let mut stopped = Vec::new();
        for error in [NotFound, Status(1), Busy, db(0), Corrupt] {
            let call = run(error, options.clone().build()).with_options(&overrides.clone().build());
            stopped.push(call.await.unwrap_err().reason() == StopReason::NonRetryable);
        }
        stopped.try_into().unwrap()
    }

    let unset = RetryOptions::builder;
    let (busy, also_busy) =
        (|| unset().do_not_retry(["Busy"]), || unset().also_do_not_retry(["Busy"]));
    assert_eq!(stopped(unset(), unset()).await, [true, true, false, true, true]);
    assert_eq!(stopped(unset(), busy()).await, [false, false, true, true, true]);
    assert_eq!(stopped(also_busy(), unset()).await, [true; 5]);
    assert_eq!(
        stopped(also_busy(), unset().clear_do_not_retry()).await,
        [false, false, false, true, true]
    );
    assert_eq!(
        stopped(busy(), unset().also_do_not_retry(["Status"])).await,
        [false, true, true, true, true]
    );
}

#[tokio::test(start_paused = true)]
async fn an_error_that_is_no_failure_is_named_after_its_type() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 3)]
    async fn run() -> Result<(), ParseIntError> {
        Err(parse_error())
    }
    let whole = std::any::type_name::<ParseIntError>();
    for (name, attempts) in [(whole, 1), ("ParseIntError", 1), ("IntError", 3), ("core", 3)] {
        let error = run().with_options(&every(1).do_not_retry([name]).build()).await.unwrap_err();
        assert_eq!(error.attempts(), attempts, "{name}");
    }
    assert_stopped!(String: "text", do_not_retry = ["String"]);
}

#[tokio::test(start_paused = true)]
async fn a_variant_also_matches_by_its_path() {
    for (name, attempts) in [
        ("ApiError::Busy", 1),
        ("support::ApiError::Busy", 1),
        ("ApiError", 1),
        ("Error::Busy", 3),
        ("ApiError::NotFound", 3),
    ] {
        let options = every(1).maximum_attempts(3).do_not_retry([name]).build();
        let error = retry(&options, || async { Err::<(), _>(anyhow!(Busy)) }).await.unwrap_err();
        assert_eq!(error.attempts(), attempts, "{name}");
    }
    assert_stopped!(ApiError: Busy, do_not_retry = ["ApiError::Busy"]);
    assert_stopped!(io::Error: ErrorKind::NotFound, do_not_retry = ["ErrorKind::NotFound"]);
}

#[tokio::test(start_paused = true)]
async fn a_registered_failure_keeps_its_name_when_erased() {
    assert_stopped!(anyhow::Error: ByHand, do_not_retry = ["ByHand"]);
    assert_eq!(FailureClass::of(&ByHand), FailureClass::Retryable);
    assert!(ByHand.details().is_none() && find_failure(&parse_error()).is_none());

    let names = every(1).do_not_retry(["ByHand"]).build();
    let boxed = || async { Err::<(), BoxError>(io::Error::other(ByHand).into()) };
    assert_eq!(retry(&names, boxed).await.unwrap_err().attempts(), 1);
}
