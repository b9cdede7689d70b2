//! The learnt delay.

use std::ops::RangeInclusive;
use std::time::Duration;

use method_retry::Hedge;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout};

use crate::script::{HANGS, Script, fetch, is_copied, ok};
use crate::support::{every, ms};

/// Each of 1 to 100 once in every hundred calls, out of order.
fn spread(call: u64) -> u64 {
    call * 37 % 100 + 1
}

/// From `usual` to twice that, but 2% are a hundred times `usual`.
fn long_tailed(call: u64, usual: u64) -> u64 {
    if spread(call) > 98 { usual * 100 } else { usual + usual * spread(call) / 100 }
}

#[track_caller]
fn assert_delay(hedge: &Hedge, millis: RangeInclusive<u128>) {
    assert!(millis.contains(&hedge.delay().unwrap().as_millis()), "{hedge:?}");
}

#[tokio::test(start_paused = true)]
async fn there_is_no_delay_before_32_attempts() {
    let hedge = Hedge::new().extra_load(1.0);
    for _ in 0..32 {
        assert!(!is_copied(&hedge, 10, 10).await);
    }
    assert_eq!(hedge.delay(), None);
    assert!(is_copied(&hedge, 50, 10).await);
    assert_delay(&hedge, 10..=11);
}

#[tokio::test(start_paused = true)]
async fn the_delay_is_the_quantile_that_the_extra_load_allows() {
    for (share, quantile) in [(0.05, 96), (0.25, 80), (1.0, 20)] {
        let hedge = Hedge::new().extra_load(share);
        for call in 0..1000 {
            is_copied(&hedge, spread(call), 1000).await;
        }
        assert_delay(&hedge, quantile - 1..=quantile * 9 / 8 + 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_tail_is_cut_tenfold_within_the_cap() {
    let (hedge, mut times, mut copies) = (Hedge::new(), Vec::new(), 0);
    for call in 0..2000 {
        let began = Instant::now();
        copies += u32::from(is_copied(&hedge, long_tailed(call, 10), 15).await);
        times.push(began.elapsed());
    }
    times.sort();
    assert!(times[1980] <= ms(100) && copies <= 100, "{:?} for {copies} copies", times[1980]);
}

#[tokio::test(start_paused = true)]
async fn the_delay_follows_a_tenfold_shift_within_1000_calls() {
    let hedge = Hedge::new();
    for usual in [10, 100, 10] {
        let mut copies = 0;
        for call in 0..1000 {
            copies += u32::from(is_copied(&hedge, long_tailed(call, usual), usual).await);
        }
        assert_delay(&hedge, u128::from(usual) * 19 / 10..=u128::from(usual) * 23 / 10);
        assert!(copies <= 50, "{copies}");
    }
}

#[tokio::test(start_paused = true)]
async fn copies_that_lose_do_not_shorten_the_delay() {
    let (winning, losing) = (Hedge::new().extra_load(0.5), Hedge::new().extra_load(0.5));
    for call in 0..3000 {
        is_copied(&winning, spread(call), 0).await;
        is_copied(&losing, spread(call), 1000).await;
    }
    assert_delay(&losing, 60..=68);
    assert_eq!(winning.delay(), losing.delay());
}

/// Half of the first copies would take 100 ms, but four in five of those are dropped at 5 ms.
#[tokio::test(start_paused = true)]
async fn copies_that_are_cut_or_abandoned_do_not_shorten_the_delay() {
    for is_cut in [true, false] {
        let hedge = Hedge::new().extra_load(0.25);
        let cut = every(1).maximum_attempts(1).attempt_timeout(ms(5)).build();
        for call in 0..1000 {
            let script = Script::new([ok(if call % 2 == 0 { 1 } else { 100 }), HANGS]);
            match (call % 10, is_cut) {
                (9, _) => drop(fetch(&hedge, &script).await),
                (_, true) => drop(fetch(&hedge, &script).with_options(&cut).await),
                (_, false) => drop(timeout(ms(5), fetch(&hedge, &script)).await),
            }
        }
        assert_delay(&hedge, 100..=113);
    }
}

#[tokio::test(start_paused = true)]
async fn batches_larger_than_the_window_learn_the_same_delay() {
    let hedge = Hedge::new();
    for _ in 0..3 {
        let call = |call| {
            let hedge = hedge.clone();
            async move { is_copied(&hedge, long_tailed(call, 10), 15).await }
        };
        (0..3000).map(call).collect::<JoinSet<_>>().join_all().await;
    }
    assert_delay(&hedge, 19..=23);
}

#[tokio::test(start_paused = true)]
async fn extreme_times_are_no_trouble() {
    assert!(!is_copied(&Hedge::after(Duration::MAX).extra_load(1.0), 1000, 1).await);
    for (takes, delay) in [(0, 0..=0), (100_000_000, 14_400_000..=18_000_000)] {
        let hedge = Hedge::new();
        for _ in 0..40 {
            is_copied(&hedge, takes, takes).await;
        }
        assert_delay(&hedge, delay);
    }
}
