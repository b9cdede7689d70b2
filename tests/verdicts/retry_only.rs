//! `retry_only`: nothing else is retried.

use std::io::{self, ErrorKind};
use std::num::ParseIntError;

use anyhow::anyhow;
use method_retry::{StopReason, method_retry};

use crate::errors::{Fatal, Wrapper, parse_error};
use crate::support::ApiError::{self, Busy, CalledOff, Corrupt, NotFound, Status, Throttled};
use crate::support::{every, secs};

#[tokio::test(start_paused = true)]
async fn only_a_listed_error_is_retried() {
    assert_retried!(ApiError: Busy, retry_only = [Busy]);
    assert_retried!(ApiError: Busy, retry_only = ["Busy"]);
    assert_retried!(ApiError: Status(503), retry_only = [Busy, Status(500..)]);
    assert_stopped!(ApiError: Status(404), retry_only = [Busy, Status(500..)]);
    assert_retried!(anyhow::Error: Wrapper(parse_error()), retry_only = [type ParseIntError]);
    assert_retried!(anyhow::Error: anyhow!(Busy).context("text"), retry_only = [Busy]);
    assert_stopped!(anyhow::Error: anyhow!("text"), retry_only = [Busy, "Busy"]);
    assert_retried!(io::Error: ErrorKind::TimedOut, retry_only = [ErrorKind::TimedOut]);
    assert_waits!(9, ApiError: Throttled(secs(9)), retry_only = [Throttled]);
}

#[tokio::test(start_paused = true)]
async fn a_match_lifts_no_veto() {
    assert_stopped!(ApiError: Corrupt, retry_only = [Corrupt]);
    assert_cancelled!(ApiError: CalledOff, retry_only = [CalledOff]);
    assert_stopped!(ApiError: Status(501), retry_only = [Status], do_not_retry = [Status(501)]);
    assert_stopped!(ApiError: Busy, retry_only = [Busy], retry_if = |_| false);
    assert_stopped!(anyhow::Error: anyhow!(Busy).context(Fatal), retry_only = [Busy]);
}

#[tokio::test(start_paused = true)]
async fn a_higher_list_replaces_a_lower_one() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2, retry_only = [Busy])]
    async fn run(error: ApiError) -> Result<(), ApiError> {
        Err(error)
    }
    let options = every(1).retry_only(["NotFound"]).build();
    for (error, attempts) in [(Busy, 1), (NotFound, 2)] {
        assert_eq!(run(error).with_options(&options).await.unwrap_err().attempts(), attempts);
    }
}
