//! `stop_on`, and what a call returns when its wait is interrupted.

use std::rc::Rc;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use method_retry::{
    Aborted, Failure, RetryScope, StopReason, method_retry, retry, retry_blocking, retry_while,
};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::support::{ApiError, Flaky, every, ms, secs};
use crate::{call, cap, stopping_in, why};

#[tokio::test(start_paused = true)]
async fn a_running_attempt_finishes() {
    assert_eq!(stopping_in(1).run(call(&Flaky::new(0).taking(secs(9)))).await, Ok(1));

    let flaky = Flaky::always().taking(secs(9));
    let result = stopping_in(1).run(call(&flaky).detailed()).await;
    assert_eq!((why(result), flaky.elapsed()), ((StopReason::Cancelled, 1), 9000));
}

#[tokio::test(start_paused = true)]
async fn the_first_of_several_signals_stops_every_level() {
    let (flaky, options) = (Flaky::always(), every(1).build());
    let nested = retry(&options, || stopping_in(9000).run(call(&flaky)));
    let result = stopping_in(500).run(nested).await;
    assert_eq!((why(result), flaky.elapsed()), ((StopReason::Cancelled, 1), 500));
}

#[tokio::test(start_paused = true)]
async fn a_poll_gives_its_last_value() {
    let (flaky, options) = (Flaky::new(0), every(1000).build());
    let value = stopping_in(1500).run(retry_while(&options, || flaky.call(), |_| true)).await;
    assert_eq!(value.unwrap(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_signal_advances_while_no_call_waits() {
    let with_grace = async {
        sleep(secs(1)).await;
        sleep(secs(5)).await;
    };
    let flaky = Flaky::always().taking(secs(9));
    let result = RetryScope::new().stop_on(with_grace).run(call(&flaky).detailed()).await;
    assert_eq!((why(result), flaky.elapsed()), ((StopReason::Cancelled, 1), 9000));
}

#[tokio::test(start_paused = true)]
async fn a_signal_is_outside_the_scopes_that_poll_it() {
    let signal = async { call(&Flaky::new(3)).await };
    let (scope, flaky) = (RetryScope::new().stop_on(signal), Flaky::always());
    let slow = call(&flaky).with_options(&every(60_000).build());
    let result = cap(2).run(scope.run(slow)).await;
    assert_eq!((why(result), flaky.elapsed()), ((StopReason::Cancelled, 1), 7000));
}

#[tokio::test(start_paused = true)]
async fn an_attempt_that_spends_the_cooperative_budget_does_not_hide_a_stop() {
    let (stop, stopped) = tokio::sync::oneshot::channel();
    let mut stop = Some(stop);
    let options = every(0).maximum_attempts(9).on_retry(|_| panic!("a retry was announced"));
    let busy = retry(&options.build(), || {
        stop.take().unwrap().send(()).unwrap();
        async {
            while tokio::task::coop::has_budget_remaining() {
                tokio::task::coop::consume_budget().await;
            }
            Err::<(), _>(ApiError::Busy)
        }
    });
    assert_eq!(why(RetryScope::new().stop_on(stopped).run(busy).await), (StopReason::Cancelled, 1));
}

#[test]
fn blocking_code_needs_no_runtime() {
    let (token, flaky) = (CancellationToken::new(), Flaky::always());
    let scope = RetryScope::new().stop_on(token.clone().cancelled_owned());
    let options = every(3_600_000).on_retry(move |_| token.cancel()).build();
    let result = scope.run_blocking(|| retry_blocking(&options, || flaky.hit()));
    assert_eq!(why(result), (StopReason::Cancelled, 1));
}

#[tokio::test(start_paused = true)]
async fn a_hundred_thousand_waiting_calls_stop() {
    let (scope, began) = (stopping_in(500), tokio::time::Instant::now());
    let one = || async { why(call(&Flaky::always()).detailed().await) };
    let tasks: Vec<_> = (0..50_000).map(|_| tokio::spawn(scope.run(one()))).collect();
    let together: FuturesUnordered<_> = (0..50_000).map(|_| one()).collect();
    let mut endings: Vec<_> = scope.run(together.collect()).await;
    for task in tasks {
        endings.push(task.await.unwrap());
    }
    endings.retain(|&it| it == (StopReason::Cancelled, 1));
    assert_eq!((endings.len(), began.elapsed()), (100_000, ms(500)));
}

#[tokio::test(start_paused = true)]
async fn an_error_that_cannot_be_kept_leaves_its_text() {
    #[method_retry(initial_interval_secs = 1, map_aborted = |it| it.to_string().into())]
    async fn unsendable() -> Result<(), Rc<str>> {
        Err("busy".into())
    }

    #[derive(Debug, thiserror::Error)]
    #[error("busy")]
    struct ByHand;

    impl Failure for ByHand {
        fn failure_type(&self) -> &'static str {
            "ByHand"
        }

        fn as_error(&self) -> Option<&(dyn std::error::Error + 'static)> {
            Some(self)
        }
    }

    let text = stopping_in(500).run(unsendable()).await.unwrap_err();
    assert_eq!(&*text, "cancelled; the last error was: busy");

    let call = retry(&every(1000).build(), || async { Err::<(), _>(ByHand) });
    let error = stopping_in(500).run(call).await.unwrap_err();
    assert!(error.last_error().is_none());
    let aborted: &Aborted = std::error::Error::source(&error).unwrap().downcast_ref().unwrap();
    assert_eq!((error.reason(), aborted.last_error_text()), (StopReason::Cancelled, Some("busy")));
}

#[tokio::test(start_paused = true)]
async fn with_no_error_to_return_the_call_makes_one_last_attempt() {
    #[method_retry(initial_interval_secs = 1)]
    async fn unsendable(flaky: &Flaky) -> Result<usize, Rc<ApiError>> {
        flaky.hit().map_err(Rc::new)
    }

    let flaky = Flaky::always();
    assert_eq!(*stopping_in(500).run(unsendable(&flaky)).await.unwrap_err(), ApiError::Busy);
    assert_eq!(flaky.starts(), [0, 500]);
}
