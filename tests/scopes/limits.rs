//! Deadlines and caps, alone and nested.

use std::time::Duration;

use method_retry::{RetryScope, StopReason, method_retry};

use crate::support::{ApiError, Flaky, every, ms, secs};
use crate::{attempts_here, call, cap, due_in, why};

#[tokio::test(start_paused = true)]
async fn no_wait_reaches_a_deadline() {
    for (deadline, starts) in [(3000, &[0, 1000][..]), (3001, &[0, 1000, 3000])] {
        let flaky = Flaky::always();
        let error = due_in(deadline).run(call(&flaky).detailed()).await.unwrap_err();
        assert_eq!(error.reason(), StopReason::Expired);
        assert_eq!((error.last_error(), &flaky.starts()[..]), (Some(&ApiError::Busy), starts));
    }
}

#[tokio::test(start_paused = true)]
async fn a_deadline_cuts_no_attempt_and_lifts_no_tighter_limit() {
    assert_eq!(due_in(1).run(call(&Flaky::new(0).taking(secs(9)))).await, Ok(1));

    let (flaky, options) = (Flaky::always(), every(1000).expiration(secs(2)).build());
    let result = due_in(60_000).run(call(&flaky).with_options(&options)).await;
    assert_eq!(why(result), (StopReason::Expired, 2));
}

#[tokio::test(start_paused = true)]
async fn nested_scopes_combine_in_either_order() {
    assert_eq!(cap(2).run(cap(4).run(attempts_here())).await, 2);
    assert_eq!(cap(4).run(cap(2).run(attempts_here())).await, 2);
    assert_eq!(due_in(1500).run(due_in(9000).run(attempts_here())).await, 2);
    assert_eq!(due_in(9000).run(cap(9).run(attempts_here())).await, 4);
    assert_eq!(cap(2).maximum_attempts(4).run(attempts_here()).await, 2);
}

#[tokio::test(start_paused = true)]
async fn a_body_sees_the_deadline_as_its_timeout() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 3, attempt = attempt)]
    async fn note(seen: &mut Vec<Option<Duration>>) -> Result<(), ApiError> {
        seen.push(attempt.timeout());
        Err(ApiError::Busy)
    }

    let (mut seen, options) = (Vec::new(), every(1000).attempt_timeout(secs(3)).build());
    due_in(3500).run(note(&mut seen).with_options(&options)).await.unwrap_err();
    due_in(500).run(note(&mut seen)).await.unwrap_err();
    due_in(0).run(note(&mut seen)).await.unwrap_err();
    let expected = [ms(3000), ms(2500), ms(500), ms(500), Duration::from_nanos(1)];
    assert_eq!(seen, expected.map(Some));
}

#[tokio::test(start_paused = true)]
async fn skipped_waits_take_no_time() {
    let flaky = Flaky::new(3);
    assert_eq!(RetryScope::new().skip_waits().run(call(&flaky)).await, Ok(4));
    assert_eq!(flaky.elapsed(), 0);
}
