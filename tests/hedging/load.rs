//! The cap on the extra load.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::FutureExt;
use method_retry::Hedge;
use proptest::prelude::*;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::script::is_copied;
use crate::support::{ApiError, ms};

async fn copies_of_slow_calls(hedge: &Hedge, calls: usize) -> usize {
    let mut copies = 0;
    for _ in 0..calls {
        copies += usize::from(is_copied(hedge, 50, 50).await);
    }
    copies
}

#[tokio::test(start_paused = true)]
async fn slow_calls_get_their_share_of_copies_and_no_more() {
    let hedge = Hedge::after(ms(10));
    assert_eq!(copies_of_slow_calls(&hedge, 19).await, 0);
    assert_eq!(copies_of_slow_calls(&hedge.clone(), 1).await, 1);
    assert_eq!(copies_of_slow_calls(&hedge, 200).await, 10);
    for (share, copies) in [(0.0, 0), (0.25, 25), (1.0, 100)] {
        let hedge = Hedge::after(ms(10)).extra_load(share);
        assert_eq!(copies_of_slow_calls(&hedge, 100).await, copies);
    }
    assert_eq!(copies_of_slow_calls(&Hedge::new().extra_load(0.0), 100).await, 0);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_time_saves_up_only_ten_copies() {
    let hedge = Hedge::after(ms(10));
    for _ in 0..2000 {
        assert!(!is_copied(&hedge, 1, 1).await);
    }
    assert_eq!(copies_of_slow_calls(&hedge, 15).await, 10);
}

#[tokio::test(start_paused = true)]
async fn calls_that_start_together_keep_their_whole_share() {
    let hedge = Hedge::after(ms(10));
    let call = |number| {
        let (hedge, takes) = (hedge.clone(), if number % 25 == 0 { 500 } else { 1 });
        async move { is_copied(&hedge, takes, 1).await }
    };
    let copied = (0..2000).map(call).collect::<JoinSet<_>>().join_all().await;
    assert_eq!(copied.iter().filter(|&&it| it).count(), 80);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn threads_share_one_cap() {
    let (hedge, requests) = (Hedge::after(Duration::ZERO), Arc::new(AtomicUsize::new(0)));
    let call = |_| {
        let (hedge, requests) = (hedge.clone(), requests.clone());
        async move {
            let request = || async {
                requests.fetch_add(1, Relaxed);
                sleep(ms(20)).await;
                Ok::<_, ApiError>(())
            };
            hedge.run(request).await.unwrap();
        }
    };
    (0..2000).map(call).collect::<JoinSet<_>>().join_all().await;
    assert!(requests.load(Relaxed) <= 2100);
}

#[test]
fn a_share_outside_0_to_1_is_refused() {
    for share in [-0.1, 5.0, f64::NAN, f64::INFINITY] {
        let panic = std::panic::catch_unwind(|| Hedge::new().extra_load(share)).unwrap_err();
        assert!(panic.downcast_ref::<String>().unwrap().contains("a share from 0 to 1"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: prop::test_runner::RngSeed::Fixed(17),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn copies_are_within_the_share_after_every_call(
        percent in 0..=100_u32,
        is_learnt: bool,
        latencies in prop::collection::vec(0..200_u64, 300),
    ) {
        let hedge = if is_learnt { Hedge::new() } else { Hedge::after(ms(20)) };
        let hedge = hedge.extra_load(f64::from(percent) / 100.0);
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_time().start_paused(true).build().unwrap();
        let mut copies = 0;
        for (calls, latency) in (1..).zip(latencies) {
            copies += u32::from(runtime.block_on(is_copied(&hedge, latency, 5)));
            prop_assert!(copies * 100 <= calls * percent);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn calls_keep_their_share_in_whatever_order_they_ask() {
    for step in [1999, 1001, 7] {
        let (hedge, requests) = (Hedge::after(ms(10)), AtomicUsize::new(0));
        let request = || {
            requests.fetch_add(1, Relaxed);
            std::future::pending::<Result<(), ApiError>>()
        };
        let mut calls: Vec<_> = (0..2000).map(|_| Box::pin(hedge.run(request))).collect();
        for call in &mut calls {
            assert!(call.now_or_never().is_none());
            tokio::task::yield_now().await;
        }
        sleep(ms(20)).await;
        // Eighty of them ask for a copy, from the last to the first or scattered.
        for number in (1..=80).map(|it| it * 25 * step % 2000) {
            assert!((&mut calls[number]).now_or_never().is_none());
            tokio::task::yield_now().await;
        }
        assert_eq!(requests.load(Relaxed), 2080, "{step}");
    }
}
