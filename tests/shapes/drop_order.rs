//! A call drops its owned arguments last to first, as a plain function does.

use std::future::pending;
use std::panic::catch_unwind;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use method_retry::method_retry;
use tokio::time::timeout;

use crate::Reply;
use crate::support::{Flaky, ms};

#[derive(Default)]
struct Log(Arc<Mutex<String>>);

impl Log {
    fn guard(&self, name: char) -> Guard {
        Guard(name, self.0.clone())
    }

    fn take(&self) -> String {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

/// Logs its name when it is dropped.
struct Guard(char, Arc<Mutex<String>>);

impl Drop for Guard {
    fn drop(&mut self) {
        self.1.lock().unwrap().push(self.0);
    }
}

impl Guard {
    #[method_retry(initial_interval_secs = 1, no_clone = [self, b])]
    async fn join(self, b: Guard) -> Reply<[char; 2]> {
        Ok([self.0, b.0])
    }
}

#[method_retry(initial_interval_secs = 1, no_clone = [a, d])]
async fn mixed(a: Guard, b: Arc<Guard>, _: Guard, d: Guard, flaky: &mut Flaky) -> Reply<[char; 3]> {
    flaky.call().await.map(|_| [a.0, b.0, d.0])
}

#[tokio::test(start_paused = true)]
async fn however_an_async_call_ends() {
    let log = Log::default();
    // It succeeds, is dropped during an attempt, and is dropped during a wait.
    for (mut flaky, patience) in
        [(Flaky::new(1), 9000), (Flaky::new(0).taking(ms(50)), 5), (Flaky::always(), 5)]
    {
        let [a, b, c, d] = ['a', 'b', 'c', 'd'].map(|name| log.guard(name));
        let ended = timeout(ms(patience), mixed(a, b.into(), c, d, &mut flaky)).await;
        assert_eq!((ended.is_ok(), log.take()), (patience > 5, "dcba".into()));
    }
    let [a, b, c, d] = ['a', 'b', 'c', 'd'].map(|name| log.guard(name));
    drop(mixed(a, b.into(), c, d, &mut Flaky::always()));
    assert_eq!(log.take(), "dcba");
}

#[test]
fn when_a_blocking_call_returns_or_panics() {
    #[method_retry(initial_interval_ms = 0, maximum_attempts = 2, no_clone = [a, c], attempt = it)]
    fn run(
        a: Guard,
        b: Arc<Guard>,
        c: Guard,
        failures: u32,
        panics: bool,
    ) -> Result<[char; 3], u8> {
        if it.number() <= failures {
            return Err(0);
        }
        assert!(!panics);
        Ok([a.0, b.0, c.0])
    }

    let log = Log::default();
    for (failures, panics) in [(0, false), (0, true), (1, false), (1, true), (2, false)] {
        let [a, b, c] = ['a', 'b', 'c'].map(|name| log.guard(name));
        let ended = catch_unwind(|| run(a, b.into(), c, failures, panics).is_ok()).ok();
        assert_eq!((ended, log.take()), ((!panics).then_some(failures < 2), "cba".into()));
    }
}

#[tokio::test(start_paused = true)]
async fn when_every_argument_is_cloned() {
    #[method_retry(initial_interval_secs = 1)]
    async fn run(a: Arc<Guard>, _: Guard, c: Arc<Guard>) -> Reply<[char; 2]> {
        Ok([a.0, c.0])
    }

    let log = Log::default();
    run(log.guard('a').into(), log.guard('b'), log.guard('c').into()).await.unwrap();
    assert_eq!(log.take(), "cba");
}

#[tokio::test(start_paused = true)]
async fn when_a_key_reads_an_argument() {
    #[method_retry(initial_interval_secs = 1, no_clone = [a], retry_if = |_| b.0 == 'b')]
    async fn in_place(flaky: &Flaky, a: Guard, b: Arc<Guard>) -> Reply<char> {
        flaky.call().await.map(|_| a.0)
    }

    let log = Log::default();
    in_place(&Flaky::new(1), log.guard('a'), log.guard('b').into()).await.unwrap();
    assert_eq!(log.take(), "ba");
}

#[tokio::test(start_paused = true)]
async fn the_receiver_goes_last_also_under_async_trait() {
    #[async_trait]
    trait Hold {
        async fn hold(self, b: Guard, c: Guard) -> Reply<char>;
    }

    #[async_trait]
    impl Hold for Guard {
        #[method_retry(initial_interval_secs = 1, no_clone = [self, b, c])]
        async fn hold(self, b: Guard, c: Guard) -> Reply<char> {
            pending::<()>().await;
            Ok(self.0.max(b.0).max(c.0))
        }
    }

    let log = Log::default();
    log.guard('a').join(log.guard('b')).await.unwrap();
    assert_eq!(log.take(), "ba");
    timeout(ms(5), log.guard('a').hold(log.guard('b'), log.guard('c'))).await.unwrap_err();
    assert_eq!(log.take(), "cba");
}

/// Logs a capital when it is cloned, so that a clone's drop can be told from the original's.
struct Lease(char, Arc<Mutex<String>>);

impl Clone for Lease {
    fn clone(&self) -> Self {
        Self(self.0.to_ascii_uppercase(), self.1.clone())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.1.lock().unwrap().push(self.0);
    }
}

impl Lease {
    #[method_retry(initial_interval_secs = 1)]
    async fn method(self, _b: Self, c: Self, log: &Log) -> Reply<char> {
        log.work(self.0.max(c.0)).await
    }
}

impl Log {
    fn lease(&self, name: char) -> Lease {
        Lease(name, self.0.clone())
    }

    async fn work(&self, name: char) -> Reply<char> {
        tokio::task::yield_now().await;
        self.0.lock().unwrap().push('.');
        Ok(name)
    }
}

#[tokio::test(start_paused = true)]
async fn a_clone_lasts_its_attempt_though_the_body_reads_only_a_field_or_nothing() {
    #[method_retry(initial_interval_secs = 1)]
    async fn plain(a: Lease, _b: Lease, c: Lease, log: &Log) -> Reply<char> {
        log.work(a.0.max(c.0)).await
    }

    #[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 9)]
    async fn lending(a: Lease, _b: Lease, c: Lease, log: &mut Log) -> Reply<char> {
        log.work(a.0.max(c.0)).await
    }

    #[method_retry(initial_interval_secs = 1, hedge = None::<method_retry::Hedge>)]
    async fn hedged(a: Lease, _b: Lease, c: Lease, log: &Log) -> Reply<char> {
        log.work(a.0.max(c.0)).await
    }

    #[async_trait]
    trait Hold {
        async fn boxed(self, b: Lease, c: Lease, log: &Log) -> Reply<char>;
    }

    #[async_trait]
    impl Hold for Lease {
        #[method_retry(initial_interval_secs = 1)]
        async fn boxed(self, b: Lease, c: Lease, log: &Log) -> Reply<char> {
            log.work(b.0.max(c.0)).await
        }
    }

    let mut log = Log::default();
    for form in 0..5 {
        let [a, b, c] = ['a', 'b', 'c'].map(|name| log.lease(name));
        let result = match form {
            0 => plain(a, b, c, &log).await,
            1 => lending(a, b, c, &mut log).await,
            2 => hedged(a, b, c, &log).await,
            3 => a.boxed(b, c, &log).await,
            _ => a.method(b, c, &log).await,
        };
        assert_eq!((result, log.take()), (Ok('C'), ".CBAcba".into()), "form {form}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_temporary_at_the_end_of_the_body_may_borrow_a_clone() {
    #[method_retry(initial_interval_secs = 1)]
    async fn read(shared: Arc<Mutex<u32>>) -> Reply<u32> {
        Ok(*shared.lock().unwrap())
    }
    assert_eq!(read(Arc::new(7.into())).await, Ok(7));
}
