//! A scope reaches all the code inside it, and no other.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::thread;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use method_retry::{RetryScope, retry, retry_blocking};

use crate::support::{Flaky, every, ms};
use crate::{attempts_here, cap, due_in, why};

fn tight() -> RetryScope {
    due_in(1500).maximum_attempts(2)
}

#[tokio::test(start_paused = true)]
async fn a_sibling_in_a_join_is_outside() {
    let scoped = (tight().run(attempts_here()), cap(3).run(attempts_here()));
    assert_eq!(tokio::join!(scoped.0, attempts_here(), scoped.1), (2, 5, 3));
}

#[tokio::test(start_paused = true)]
async fn the_next_task_on_the_thread_is_outside() {
    let (scoped, next) =
        (tokio::spawn(tight().run(attempts_here())), tokio::spawn(attempts_here()));
    assert_eq!((scoped.await.unwrap(), next.await.unwrap()), (2, 5));
}

#[tokio::test(start_paused = true)]
async fn a_spawned_task_is_inside_only_if_it_is_handed_the_scope() {
    let spawn = async {
        (tokio::spawn(attempts_here()), tokio::spawn(RetryScope::current().run(attempts_here())))
    };
    let (bare, handed) = cap(3).run(cap(4).run(spawn)).await;
    assert_eq!((bare.await.unwrap(), handed.await.unwrap()), (5, 3));
}

#[tokio::test(start_paused = true)]
async fn nothing_is_left_after_a_panic() {
    let timed = every(1).attempt_timeout(ms(1)).build();
    let call = retry::<(), std::io::Error, _, _>(&timed, || async { panic!("in an attempt") });
    assert!(tokio::spawn(tight().run(call)).await.unwrap_err().is_panic());
    assert_eq!(attempts_here().await, 5);

    let outer = async {
        catch_unwind(AssertUnwindSafe(|| tight().run_blocking(|| panic!("inside")))).unwrap_err();
        attempts_here().await
    };
    assert_eq!((cap(4).run(outer).await, attempts_here().await), (4, 5));
}

#[tokio::test(start_paused = true)]
async fn nothing_is_left_after_a_drop_or_a_forget() {
    tokio::time::timeout(ms(1), tight().run(attempts_here())).await.unwrap_err();
    let mut forgotten = Box::pin(tight().run(attempts_here()));
    tokio::time::timeout(ms(1), &mut forgotten).await.unwrap_err();
    std::mem::forget(forgotten);
    assert_eq!(attempts_here().await, 5);
}

#[tokio::test(start_paused = true)]
async fn futures_unordered_are_inside_the_scope_that_polls_them() {
    let calls: FuturesUnordered<_> = (1..=4).map(|most| cap(most).run(attempts_here())).collect();
    let mut attempts: Vec<_> = cap(3).run(calls.collect()).await;
    attempts.sort_unstable();
    assert_eq!(attempts, [1, 2, 3, 3]);
}

#[test]
fn a_scope_follows_its_future_across_threads() {
    let (flaky, options) = (Flaky::always(), every(0).maximum_attempts(5).build());
    let mut call = pin!(cap(3).run(retry(&options, || flaky.call())));
    let mut poll_on_a_new_thread = || {
        let poll = || {
            let polled = call.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            let outside = Flaky::always();
            assert_eq!(why(retry_blocking(&options, || outside.hit())).1, 5);
            polled.map(|result| why(result).1)
        };
        thread::scope(|threads| threads.spawn(poll).join().unwrap())
    };
    let polls = [(); 3].map(|()| poll_on_a_new_thread());
    assert_eq!(polls, [Poll::Pending, Poll::Pending, Poll::Ready(3)]);
}
