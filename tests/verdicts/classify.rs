//! `classify`: a wait or a limit for each error.

use method_retry::{FailureClass, StopReason, method_retry};

use crate::support::ApiError::{self, Busy, CalledOff, Corrupt, NotFound, Throttled};
use crate::support::{Flaky, secs};

#[tokio::test(start_paused = true)]
async fn a_class_replaces_the_hint() {
    assert_waits!(7, String: "busy", classify = |_, _| Some(FailureClass::RetryAfter(secs(7))));
    assert_waits!(7, ApiError: Throttled(secs(9)), classify = |_, _| Some(FailureClass::RetryAfter(secs(7))));
    assert_waits!(1, ApiError: Throttled(secs(9)), classify = |_, _| Some(FailureClass::Retryable));
    assert_waits!(9, ApiError: Throttled(secs(9)), classify = |_, _| None);
}

#[tokio::test(start_paused = true)]
async fn a_class_lifts_no_veto() {
    const RETRY: Option<FailureClass> = Some(FailureClass::Retryable);
    assert_stopped!(ApiError: Corrupt, classify = |_, _| RETRY);
    assert_stopped!(ApiError: Busy, classify = |_, _| RETRY, do_not_retry = [Busy]);
    assert_stopped!(ApiError: Busy, classify = |_, _| RETRY, retry_only = [NotFound]);
    assert_stopped!(ApiError: Busy, classify = |_, _| RETRY, retry_if = |_| false);
    assert_cancelled!(ApiError: CalledOff, classify = |_, _| panic!("a cancellation was classified"));
    assert_cancelled!(ApiError: Busy, classify = |_, _| Some(FailureClass::Cancelled));
}

#[test]
fn an_error_can_have_its_own_attempt_limit() {
    #[method_retry(
        initial_interval_ms = 0,
        maximum_attempts = 5,
        classify = |error, attempt| (*error == NotFound && attempt >= limit).then_some(FailureClass::NonRetryable),
    )]
    fn run(flaky: &Flaky, limit: u32) -> Result<usize, ApiError> {
        flaky.hit()
    }
    for (error, attempts) in [(NotFound, 2), (Busy, 5)] {
        let flaky = Flaky::always().with(error.clone());
        assert_eq!((run(&flaky, 2), flaky.attempts()), (Err(error), attempts));
    }
}
