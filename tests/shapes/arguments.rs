//! How each kind of argument reaches an attempt.

use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use method_retry::{RetryOptions, method_retry};

use crate::Reply;
use crate::support::{Flaky, every};

#[tokio::test(start_paused = true)]
async fn each_attempt_starts_with_fresh_arguments() {
    #[derive(Clone)]
    struct Pair {
        left: u8,
        right: String,
    }

    #[method_retry(initial_interval_secs = 1)]
    async fn run(
        flaky: &Flaky,
        mut list: Vec<u8>,
        mut text: &str,
        (mut count, name): (u8, String),
        Pair { left, ref right }: Pair,
        &byte: &u8,
        _: Rc<()>,
    ) -> Reply<String> {
        list.push(0);
        count += 1;
        text = &text[1..];
        flaky.call().await?;
        Ok(format!("{list:?} {text} {count} {name} {left} {right} {byte}"))
    }
    let pair = Pair { left: 3, right: "r".into() };
    let flaky = Flaky::new(2);
    let call = run(&flaky, vec![9], "abc", (1, "n".into()), pair, &4, Rc::new(()));
    assert_eq!(call.await.unwrap(), "[9, 0] bc 2 n 3 r 4");
}

#[tokio::test(start_paused = true)]
async fn mutable_borrows_carry_over() {
    #[method_retry(initial_interval_secs = 1)]
    async fn run(
        flaky: &Flaky,
        log: &mut Vec<u8>,
        mut pinned: Pin<&mut u8>,
        optional: Option<&mut u8>,
        (left, right): &mut (u8, u8),
    ) -> Reply<usize> {
        log.push(1);
        *pinned += 1;
        *optional.unwrap() += 1;
        *left += *right;
        flaky.call().await
    }
    let (mut log, mut pinned, mut optional, mut pair) = (Vec::new(), 0, 0, (0, 2));
    let flaky = Flaky::new(2);
    let call = run(&flaky, &mut log, Pin::new(&mut pinned), Some(&mut optional), &mut pair);
    assert_eq!(call.await, Ok(3));
    assert_eq!((log.len(), pinned, optional, pair.0), (3, 3, 3, 6));
}

#[tokio::test(start_paused = true)]
async fn attributes_on_arguments_and_bodies_are_kept() {
    #[method_retry(initial_interval_secs = 1)]
    async fn run(
        flaky: &Flaky,
        #[cfg(any())] absent: String,
        #[cfg(any())] also_absent: &mut u8,
        #[cfg(test)] present: &mut u8,
        _ignored: u8,
        #[allow(unused_variables)] unused: u8,
    ) -> Reply<usize> {
        #![allow(non_snake_case)]
        let Result = flaky.call().await;
        *present += 1;
        Result
    }
    let mut count = 0;
    assert_eq!(run(&Flaky::new(1), &mut count, 0, 0).await, Ok(2));
    assert_eq!(count, 2);
}

#[tokio::test(start_paused = true)]
async fn options_may_read_a_pattern_argument() {
    #[method_retry(options = retry)]
    async fn run(flaky: &Flaky, (id, retry): (usize, RetryOptions)) -> Reply<usize> {
        assert_ne!(retry, RetryOptions::default());
        Ok(flaky.call().await? + id)
    }
    let flaky = Flaky::new(1);
    assert_eq!(run(&flaky, (10, every(7).build())).await, Ok(12));
    assert_eq!(flaky.waits(), [7]);
}

#[tokio::test(start_paused = true)]
async fn a_call_is_lazy_and_drops_its_arguments_when_it_ends() {
    #[method_retry(initial_interval = Duration::from_secs(1))]
    async fn run(flaky: &Flaky, held: Arc<()>) -> Reply<usize> {
        flaky.call().await.map(|_| Arc::strong_count(&held))
    }
    let (flaky, held) = (Flaky::new(1), Arc::new(()));
    let mut call = pin!(run(&flaky, held.clone()));
    assert_eq!((flaky.attempts(), Arc::strong_count(&held)), (0, 2));
    assert_eq!(call.as_mut().await, Ok(3));
    assert_eq!(Arc::strong_count(&held), 1);
}

#[tokio::test(start_paused = true)]
async fn a_result_may_borrow_from_a_shared_argument_beside_a_mutable_one() {
    const WAIT: (u64,) = (1,);

    #[method_retry(initial_interval_ms = WAIT.0)]
    async fn first<'a>(flaky: &mut &Flaky, text: &'a str) -> Reply<(&'a str, &'static str)> {
        flaky.call().await.map(|_| (&text[..1], "static"))
    }
    assert_eq!(first(&mut &Flaky::new(1), "ab").await, Ok(("a", "static")));
}

#[tokio::test(start_paused = true)]
async fn a_key_may_read_an_argument_with_a_capital_letter() {
    #[allow(non_snake_case)]
    #[method_retry(initial_interval_secs = 1, retry_if = |_| Mode == "again")]
    async fn run(flaky: &Flaky, Mode: String) -> Reply<usize> {
        flaky.call().await
    }
    assert_eq!(run(&Flaky::new(1), "again".into()).await, Ok(2));
}
