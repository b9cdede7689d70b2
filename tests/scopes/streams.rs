//! Streams that are reopened.

use std::future::ready;
use std::pin::pin;
use std::time::Duration;

use futures_util::stream::{self, FusedStream};
use futures_util::{Stream, StreamExt};
use method_retry::{RetryBudget, RetryError, RetryOptionsBuilder, StopReason, retry_stream};
use tokio::time::{Instant, sleep};

use crate::stopping_in;
use crate::support::{ApiError, Flaky, every, ms, secs};

type Row = Result<u32, RetryError<ApiError>>;

/// Rows 0 to 5, each `gap` after the last. Connection *n* breaks after `lengths[n - 1]` rows, or
/// at once past the end of the list.
fn rows<'a>(
    options: RetryOptionsBuilder,
    opens: &'a Flaky,
    lengths: &'a [u32],
    gap: Duration,
) -> impl Stream<Item = Row> + Send + 'a {
    let open = move |&from: &u32| async move {
        let breaks_at = from + lengths.get(opens.hit()? - 1).unwrap_or(&0);
        Ok(stream::iter(from..6).then(move |id| async move {
            if !gap.is_zero() {
                sleep(gap).await;
            }
            if id < breaks_at { Ok(id) } else { Err(ApiError::Busy) }
        }))
    };
    retry_stream(&options.build(), 0, open, |next, id| *next = id + 1)
}

/// How many rows came, which must be in order, and why the stream gave up, if it did.
async fn read(rows: impl Stream<Item = Row>) -> (u32, Option<(StopReason, u32)>) {
    let (mut rows, mut count) = (pin!(rows), 0);
    while let Some(row) = rows.next().await {
        match row {
            Ok(id) => assert_eq!(id, count),
            Err(error) => {
                assert!(rows.next().await.is_none());
                return (count, Some((error.reason(), error.attempts())));
            }
        }
        count += 1;
    }
    (count, None)
}

#[tokio::test(start_paused = true)]
async fn an_item_resets_the_backoff_but_an_opening_does_not() {
    let (opens, thrice) = (Flaky::new(1), every(100).maximum_attempts(3));
    assert_eq!(read(rows(thrice.clone(), &opens, &[0, 0, 2, 0, 1, 9], ms(0))).await, (6, None));
    assert_eq!(opens.waits(), [100, 200, 100, 200, 100]);

    let ending = read(rows(thrice, &Flaky::new(0), &[2], ms(0))).await;
    assert_eq!(ending, (2, Some((StopReason::MaximumAttempts, 3))));
}

#[tokio::test(start_paused = true)]
async fn vetoes_hints_and_invalid_options_apply() {
    let corrupt = Flaky::always().with(ApiError::Corrupt);
    let ending = read(rows(every(1), &corrupt, &[], ms(0))).await;
    assert_eq!(ending, (0, Some((StopReason::NonRetryable, 1))));

    let throttled = Flaky::new(1).with(ApiError::Throttled(secs(5)));
    assert_eq!(read(rows(every(1), &throttled, &[0, 9], ms(0))).await, (6, None));
    assert_eq!(throttled.waits(), [5000]);

    let ending = read(rows(RetryOptionsBuilder::default(), &corrupt, &[], ms(0))).await;
    assert_eq!(ending, (0, Some((StopReason::InvalidOptions, 0))));
}

#[tokio::test(start_paused = true)]
async fn attempt_timeout_limits_the_wait_for_each_item_and_not_the_reader() {
    let (opens, options) = (Flaky::new(0), every(1).maximum_attempts(2).attempt_timeout(secs(2)));
    let slowly = rows(options.clone(), &opens, &[9], secs(1)).then(async |row| {
        sleep(secs(60)).await;
        row
    });
    assert_eq!((read(slowly).await, opens.attempts()), ((6, None), 1));

    let ending = read(rows(options, &Flaky::new(0), &[9, 9], secs(3))).await;
    assert_eq!(ending, (0, Some((StopReason::TimedOut, 2))));
}

#[tokio::test(start_paused = true)]
async fn a_stream_that_goes_quiet_is_reopened() {
    let (options, began) = (every(100).attempt_timeout(secs(2)).build(), Instant::now());
    let open = |&next: &u32| ready(Ok(stream::iter([Ok(next)]).chain(stream::pending())));
    let rows = retry_stream(&options, 0, open, |next, id| *next = id + 1);
    assert_eq!((read(rows.take(3)).await, began.elapsed()), ((3, None), ms(4200)));
}

#[tokio::test(start_paused = true)]
async fn total_timeout_ends_a_stream_that_makes_progress() {
    let (opens, options) = (Flaky::new(0), every(1).total_timeout(ms(3500)));
    let ending = read(rows(options.clone(), &opens, &[9], secs(1))).await;
    assert_eq!((ending, opens.elapsed()), ((3, Some((StopReason::TimedOut, 1))), 3500));

    let always_ready = rows(options, &opens, &[9, 9], ms(0)).then(async |row| {
        sleep(secs(1)).await;
        row
    });
    assert_eq!(read(always_ready).await, (4, Some((StopReason::TimedOut, 1))));
}

#[tokio::test(start_paused = true)]
async fn a_stop_lets_the_open_stream_run_and_reopens_none() {
    let ending = stopping_in(1).run(read(rows(every(1), &Flaky::new(0), &[3, 9], secs(1)))).await;
    assert_eq!(ending, (3, Some((StopReason::Cancelled, 1))));
}

#[tokio::test(start_paused = true)]
async fn a_reopening_that_gives_an_item_is_a_success_to_the_budget() {
    let charged = || every(1).budget(RetryBudget::with_refill(2, 100).fail_fast());
    assert_eq!(read(rows(charged(), &Flaky::new(0), &[1; 6], ms(0))).await, (6, None));
    let ending = read(rows(charged(), &Flaky::new(0), &[], ms(0))).await;
    assert_eq!(ending, (0, Some((StopReason::BudgetExhausted, 3))));
}

#[tokio::test(start_paused = true)]
async fn it_can_be_spawned_and_keeps_its_cursor_after_giving_up() {
    let task = tokio::spawn(async {
        let open = |_: &String| ready(Ok(stream::iter([Ok('a'), Err(ApiError::Corrupt)])));
        let mut letters =
            retry_stream(&every(1).build(), String::new(), open, |seen, it| seen.push(*it));
        assert_eq!(letters.by_ref().count().await, 2);
        (letters.is_terminated(), letters.cursor().clone())
    });
    assert_eq!(task.await.unwrap(), (true, "a".into()));
}
