//! What a first attempt that succeeds costs in memory. Its speed is for `benches/` to show.

mod support;

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use method_retry::{RetryBudget, RetryOptions, method_retry, retry, retry_blocking};
use support::{ApiError, every, ms};

/// Pending once, and then ready.
async fn plain(id: u64) -> Result<u64, ApiError> {
    let mut polled = false;
    std::future::poll_fn(|_| {
        if std::mem::replace(&mut polled, true) { Poll::Ready(Ok(id)) } else { Poll::Pending }
    })
    .await
}

#[method_retry(initial_interval_secs = 1, do_not_retry = [ApiError::NotFound], on_retry = |_| ())]
async fn annotated(id: u64) -> Result<u64, ApiError> {
    plain(id).await
}

#[method_retry(initial_interval_secs = 1, expiration_secs = 9, options = options)]
async fn lending(id: &mut u64, options: &RetryOptions) -> Result<u64, ApiError> {
    plain(*id).await
}

#[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 5, total_timeout_secs = 9)]
async fn timed(id: u64) -> Result<u64, ApiError> {
    plain(id).await
}

#[method_retry(initial_interval_secs = 1)]
fn blocking(id: u64) -> Result<u64, ApiError> {
    Ok(id)
}

fn succeeds<E>(call: impl Future<Output = Result<u64, E>>) {
    let (mut call, mut cx) = (pin!(call), Context::from_waker(Waker::noop()));
    assert!(call.as_mut().poll(&mut cx).is_pending());
    assert!(matches!(call.poll(&mut cx), Poll::Ready(Ok(7))));
}

#[tokio::test]
async fn a_first_success_allocates_nothing() {
    let options = every(5).do_not_retry(["Busy"]).budget(RetryBudget::default()).build();
    let calls = || {
        succeeds(annotated(7));
        succeeds(annotated(7).with_options(&options));
        succeeds(lending(&mut 7, &options).with_options(&options));
        succeeds(timed(7));
        succeeds(retry(&options, || plain(7)));
        assert_eq!(blocking(7), Ok(7));
        assert_eq!(retry_blocking(&options, || blocking(7)).unwrap(), 7);
    };
    assert_eq!(allocation_counter::measure(calls).count_total, 0);
}

#[tokio::test]
async fn calls_with_a_run_time_timeout_reuse_one_timer() {
    let options = every(5).attempt_timeout(ms(5000)).build();
    let call = || succeeds(annotated(7).with_options(&options));
    call();
    assert_eq!(allocation_counter::measure(|| (0..100).for_each(|_| call())).count_total, 0);
}

#[test]
fn calls_that_can_report_progress_reuse_one_flag() {
    #[method_retry(initial_interval_secs = 1, attempt = attempt)]
    fn transfer() -> Result<(), ApiError> {
        attempt.progressed();
        Ok(())
    }
    transfer().unwrap();
    let calls = || (0..100).for_each(|_| transfer().unwrap());
    assert_eq!(allocation_counter::measure(calls).count_total, 0);
}

#[test]
fn a_call_adds_few_bytes_to_its_future() {
    let unannotated = async { plain(7).await };
    assert!(size_of_val(&annotated(7)) <= size_of_val(&unannotated) + 80);
}

#[tokio::test]
async fn a_dropped_call_frees_its_retry_state_and_its_timer() {
    fn drops_pending(call: impl Future) {
        assert!(pin!(call).poll(&mut Context::from_waker(Waker::noop())).is_pending());
    }
    let (waits, timed) = (every(5000).build(), every(5).attempt_timeout(ms(5000)).build());
    let calls = || {
        drops_pending(retry(&waits, || async { Err::<(), _>(ApiError::Busy) }));
        drops_pending(annotated(7).with_options(&timed));
    };
    // The first round fills the caches that outlive a call.
    calls();
    assert_eq!(allocation_counter::measure(calls).count_current, 0);
}
