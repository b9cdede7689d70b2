//! The waits that a server asks for.

use std::time::Duration;

use method_retry::{Jitter, RetryOptionsBuilder, StopReason};

use crate::support::{ApiError, Flaky, every, ms, secs};
use crate::{run, stop};

fn throttled(hint: Duration) -> Flaky {
    Flaky::always().with(ApiError::Throttled(hint))
}

#[tokio::test(start_paused = true)]
async fn a_hint_only_lengthens_a_wait_even_past_the_cap() {
    for (hint, options, waits) in [
        (5, every(1000), [5000, 5000]),
        (60, every(1000).maximum_interval(secs(5)), [60_000, 60_000]),
        (1, every(5000), [5000, 10_000]),
        (3600, every(1), [3_600_000, 3_600_000]),
    ] {
        let flaky = throttled(secs(hint));
        assert_eq!(
            stop(&flaky, options.maximum_attempts(3)).await,
            (StopReason::MaximumAttempts, 3)
        );
        assert_eq!(flaky.waits(), waits);
    }
}

#[tokio::test(start_paused = true)]
async fn a_hint_that_does_not_fit_stops_at_once() {
    for (hint, options, reason) in [
        (secs(30), every(1).total_timeout(secs(4)), StopReason::Expired),
        (secs(3601), every(1), StopReason::RetryAfterTooLong),
        (secs(11), every(1).maximum_retry_after(secs(10)), StopReason::RetryAfterTooLong),
        (Duration::MAX, every(1).expiration(secs(4)), StopReason::Expired),
    ] {
        let flaky = throttled(hint);
        assert_eq!((stop(&flaky, options).await, flaky.elapsed()), ((reason, 1), 0));
    }
}

/// The first wait of each of 200 calls that get a hint of 5 s.
async fn hinted_waits(options: RetryOptionsBuilder) -> Vec<u128> {
    let mut waits = Vec::new();
    for seed in 0..200 {
        let flaky = Flaky::new(1).with(ApiError::Throttled(secs(5)));
        run(&flaky, options.clone().jitter_seed(seed)).await.unwrap();
        waits.extend(flaky.waits());
    }
    waits.sort_unstable();
    waits
}

#[tokio::test(start_paused = true)]
async fn jitter_spreads_a_hint_upward() {
    for jitter in [Jitter::Full, Jitter::Equal] {
        let waits = hinted_waits(every(1).jitter(jitter)).await;
        assert!(
            (5000..5050).contains(&waits[0]) && (5950..=6000).contains(&waits[199]),
            "{waits:?}"
        );
    }
    assert_eq!(hinted_waits(every(1)).await, [5000; 200]);
}

#[tokio::test(start_paused = true)]
async fn the_spread_stays_within_a_time_limit() {
    for limited in [every(1).expiration(ms(5200)), every(1).total_timeout(ms(5200))] {
        let waits = hinted_waits(limited.jitter(Jitter::Full)).await;
        assert!(waits[0] >= 5000 && waits[199] <= 5200 && waits[0] < waits[199], "{waits:?}");
    }
}
