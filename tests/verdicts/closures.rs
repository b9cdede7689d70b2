//! Verdicts for code with no annotation.

use std::error::Error;
use std::io::{self};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::anyhow;
use method_retry::{ApplicationFailure, Failure, RetryError, retry, retry_blocking, retry_if};

use crate::errors::{BoxError, Fatal, inner, parse_error};
use crate::support::ApiError::{Busy, CalledOff, Corrupt, NotFound, Throttled};
use crate::support::{Flaky, every, secs};

#[tokio::test(start_paused = true)]
async fn a_true_classifier_lifts_no_veto_and_keeps_the_hint() {
    let options = every(1).maximum_attempts(2).do_not_retry(["NotFound"]).build();
    for (error, waits) in [
        (Busy, &[1][..]),
        (Throttled(secs(9)), &[9000]),
        (Corrupt, &[]),
        (NotFound, &[]),
        (CalledOff, &[]),
    ] {
        let flaky = Flaky::always().with(error);
        retry_if(&options, || flaky.call(), |_| true).await.unwrap_err();
        assert_eq!(flaky.waits(), waits);
    }
}

#[tokio::test(start_paused = true)]
async fn a_classifier_reads_the_flags_of_any_error() {
    async fn attempts<E: std::fmt::Debug + 'static>(error: fn() -> E) -> u32 {
        let options = every(1).maximum_attempts(2).build();
        retry_if(&options, || async { Err::<(), _>(error()) }, |_| true)
            .await
            .unwrap_err()
            .attempts()
    }

    fn gave_up<E: Failure>(error: fn() -> E) -> RetryError<E> {
        retry_blocking(&every(1).maximum_attempts(1).build(), || Err::<(), _>(error())).unwrap_err()
    }

    assert_eq!(attempts(|| anyhow!(Fatal)).await, 1);
    assert_eq!(attempts(|| BoxError::from(Fatal)).await, 1);
    assert_eq!(attempts(|| Box::<dyn Error>::from(Fatal)).await, 1);
    assert_eq!(attempts(|| io::Error::other(Fatal)).await, 1);
    assert_eq!(attempts(|| Arc::new(Fatal)).await, 1);
    assert_eq!(attempts(|| Rc::new(Fatal)).await, 1);
    assert_eq!(attempts(|| inner(Corrupt, every(1))).await, 1);
    assert_eq!(attempts(|| inner(Busy, every(1).maximum_attempts(1))).await, 2);
    assert_eq!(attempts(|| gave_up(|| io::Error::other(Fatal))).await, 1);
    assert_eq!(attempts(|| gave_up(|| BoxError::from(Fatal))).await, 1);
    assert_eq!(attempts(|| gave_up(|| anyhow!(Busy).context(Fatal))).await, 1);
    assert_eq!(attempts(|| ApplicationFailure::non_retryable("Declined", "no")).await, 1);
    assert_eq!(attempts(parse_error).await, 2);
}

#[tokio::test(start_paused = true)]
async fn a_call_whose_error_is_not_send_can_be_spawned() {
    let task = tokio::spawn(async {
        let fail = || async { Err::<(), Box<dyn Error>>("busy".into()) };
        let options = every(1).maximum_attempts(3).total_timeout(secs(9)).build();
        retry(&options, fail).await.unwrap_err().attempts()
    });
    assert_eq!(task.await.unwrap(), 3);
}
