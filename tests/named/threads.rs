//! What installing costs the calls around it, and what it leaves behind.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::thread;

use method_retry::{RetryConfig, RetryOptions, method_retry};

use crate::support::every;
use crate::{Reply, start_with};

/// Pending once, and then ready.
#[method_retry(name = "shared::pending", initial_interval_ms = 1)]
async fn pending() -> Reply {
    let mut polled = false;
    let poll = |_: &mut Context<'_>| {
        if std::mem::replace(&mut polled, true) { Poll::Ready(Ok(7)) } else { Poll::Pending }
    };
    std::future::poll_fn(poll).await
}

#[method_retry(name = "shared::failing", initial_interval_ms = 0, maximum_attempts = 2, attempt = attempt)]
fn failing() -> Result<(), u32> {
    Err(attempt.number())
}

/// Both selectors are set from `number`, and the config holds `held` until it is freed.
fn numbered(number: u32, held: &Arc<()>) -> RetryConfig {
    let held = held.clone();
    let outer = RetryOptions::builder()
        .backoff_coefficient(number.into())
        .on_retry(move |_| _ = Arc::strong_count(&held));
    RetryConfig::new()
        .set("shared", outer)
        .set("shared::pending", RetryOptions::builder().maximum_attempts(number))
}

#[tokio::test]
async fn calls_see_whole_configs_and_old_ones_are_freed() {
    let (_turn, held) = (start_with("").await, Arc::new(()));
    numbered(1, &held).install().unwrap();
    thread::scope(|scope| {
        let installer = |first| {
            let held = &held;
            scope.spawn(move || {
                (first..first + 300).for_each(|it| numbered(it, held).install().unwrap());
            })
        };
        let installers = Arc::new([installer(1), installer(1000)]);
        for installers in [installers.clone(), installers] {
            scope.spawn(move || {
                while !installers.iter().all(thread::ScopedJoinHandle::is_finished) {
                    let policy = pending().policy().unwrap();
                    assert_eq!(
                        policy.maximum_attempts().map(f64::from),
                        Some(policy.backoff_coefficient())
                    );
                    assert_eq!(failing(), Err(2));
                }
            });
        }
    });
    assert_eq!(failing(), Err(2));
    assert_eq!(Arc::strong_count(&held), 2);
    RetryConfig::new().install().unwrap();
    assert_eq!(Arc::strong_count(&held), 1);
}

#[tokio::test]
async fn a_first_success_allocates_nothing_once_its_thread_is_warm() {
    fn succeeds<E>(call: impl Future<Output = Result<usize, E>>) {
        let (mut call, mut cx) = (pin!(call), Context::from_waker(Waker::noop()));
        assert!(call.as_mut().poll(&mut cx).is_pending());
        assert!(matches!(call.poll(&mut cx), Poll::Ready(Ok(7))));
    }

    let options = every(5).build();
    let calls = || {
        succeeds(pending());
        succeeds(pending().with_options(&options));
    };
    for settings in
        ["jitter: full", "budget: on", "budget: breaker", "attempt_timeout: 1h, total_timeout: 2h"]
    {
        let _turn = start_with(&format!("shared::pending: {{ {settings} }}")).await;
        calls();
        assert_eq!(allocation_counter::measure(calls).count_total, 0, "{settings}");
    }
}
