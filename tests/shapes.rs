//! The attribute on ordinary code. This file is also built as edition 2021, and under
//! `clippy::pedantic` it shows that the expansion raises no warning.

#![deny(warnings)]

mod support;

use std::cell::Cell;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::future::Future;
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use method_retry::{RetryOptions, StopReason, method_retry};
use support::{ApiError, Flaky, every};

type Reply<T> = Result<T, ApiError>;

#[tokio::test(start_paused = true)]
async fn question_mark_return_and_bail_end_one_attempt() {
    #[method_retry(initial_interval_secs = 1)]
    async fn run(flaky: &Flaky) -> anyhow::Result<String> {
        let text = format!("attempt {}", flaky.hit()?);
        let parse =
            |text: &str| -> Result<u8, std::num::ParseIntError> { Ok(text.parse::<u8>()? + 1) };
        assert!(parse("x").is_err());
        match flaky.attempts() {
            2 => return Err(anyhow::anyhow!("not yet")),
            3 => anyhow::bail!("nor now"),
            _ => {}
        }
        Ok(text)
    }
    assert_eq!(run(&Flaky::new(1)).await.unwrap(), "attempt 4");
}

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

#[derive(Clone, Debug)]
struct Client {
    name: String,
    calls: u32,
    flaky: Arc<Flaky>,
    retry: Option<RetryOptions>,
}

fn client(failures: usize) -> Client {
    Client { name: "c".into(), calls: 0, flaky: Arc::new(Flaky::new(failures)), retry: None }
}

impl Display for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.name, self.calls)
    }
}

impl Client {
    #[method_retry(initial_interval_secs = 1, options = self.retry, retry_if = Self::is_busy)]
    async fn name(&self) -> Reply<&str> {
        self.flaky.call().await?;
        Ok(&self.name)
    }

    #[method_retry(initial_interval_secs = 1, retry_if = |_| self.calls < 10)]
    async fn count(&mut self) -> Reply<String> {
        struct Inner(u32);
        impl Inner {
            fn get(&self) -> u32 {
                self.0
            }
        }
        use std::fmt::{self, Write as _};

        self.calls += Inner(1).get();
        self.flaky.call().await?;
        let mut text = String::new();
        let written: fmt::Result = write!(text, "{self} {{self}} {} {}", self.calls, self::MARK);
        assert_eq!(written.map(|()| "{self}".len()), Ok(6));
        Ok(text)
    }

    #[method_retry(initial_interval_secs = 1, retry_if = |_| self.name == "c")]
    async fn finish(mut self) -> Reply<Self> {
        self.calls += 1;
        self.flaky.call().await?;
        Ok(self)
    }

    #[method_retry(initial_interval_secs = 1, no_clone = [self])]
    async fn in_place(mut self) -> Reply<u32> {
        self.calls += 1;
        self.flaky.call().await.map(|_| self.calls)
    }

    #[method_retry(initial_interval_secs = 1)]
    async fn shared(self: Arc<Self>) -> Reply<usize> {
        tokio::spawn(async move { self.flaky.call().await }).await.unwrap()
    }

    #[method_retry(initial_interval_ms = 1, options = &self.retry)]
    fn blocking(&mut self, mut list: Vec<u32>) -> Reply<Vec<u32>> {
        self.calls += 1;
        list.push(self.calls);
        self.flaky.hit()?;
        Ok(list)
    }

    #[method_retry(initial_interval_ms = 1)]
    fn blocking_name(&self) -> Reply<&str> {
        self.flaky.hit()?;
        Ok(&self.name)
    }

    fn is_busy(error: &ApiError) -> bool {
        *error == ApiError::Busy
    }
}

const MARK: char = '!';

#[tokio::test(start_paused = true)]
async fn every_receiver_works() {
    assert_eq!(client(2).name().await, Ok("c"));
    assert_eq!(client(2).count().await.unwrap(), "c3 {self} 3 !");
    assert_eq!(client(2).finish().await.unwrap().calls, 1);
    assert_eq!(client(2).in_place().await, Ok(3));
    assert_eq!(Arc::new(client(2)).shared().await, Ok(3));
    assert_eq!(client(2).blocking(vec![0]), Ok(vec![0, 3]));
    assert_eq!(client(2).blocking_name(), Ok("c"));
}

#[tokio::test(start_paused = true)]
async fn a_filter_reads_the_arguments_as_they_are_now() {
    let mut client = client(100);
    assert_eq!(client.count().await, Err(ApiError::Busy));
    assert_eq!(client.calls, 10);
}

#[tokio::test(start_paused = true)]
async fn calls_can_be_spawned() {
    #[method_retry(initial_interval_secs = 1)]
    async fn not_sync(flaky: Arc<Flaky>, cell: Cell<u8>) -> Reply<u8> {
        flaky.call().await.map(|_| cell.get())
    }

    #[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 5)]
    async fn not_send(flaky: Arc<Flaky>) -> Result<usize, Box<dyn Error>> {
        Ok(flaky.call().await?)
    }

    let flaky = || Arc::new(Flaky::new(1));
    assert_eq!(tokio::spawn(not_sync(flaky(), Cell::new(7))).await.unwrap(), Ok(7));
    let overridden = not_sync(flaky(), Cell::new(7)).with_options(&every(5).build());
    assert_eq!(tokio::spawn(overridden).await.unwrap().unwrap(), 7);
    let task = tokio::spawn(async move { not_send(flaky()).await.ok() });
    assert_eq!(task.await.unwrap(), Some(2));
    let task = tokio::spawn(async {
        let mut client = client(1);
        client.count().await?;
        client.count().detailed().await.unwrap();
        client.name().await.map(str::to_owned)
    });
    assert_eq!(task.await.unwrap().unwrap(), "c");
}

#[tokio::test(start_paused = true)]
async fn generics_and_impl_trait_work() {
    #[method_retry(initial_interval_secs = 1)]
    async fn generic<'a, T, E, const N: usize>(
        flaky: &Flaky,
        items: &'a [T; N],
        error: E,
    ) -> Result<&'a T, E>
    where
        E: Error + Clone,
    {
        flaky.call().await.map(|_| &items[0]).map_err(|_| error)
    }

    #[method_retry(initial_interval_secs = 1)]
    async fn opaque(
        flaky: &Flaky,
        name: impl Display + Clone,
    ) -> Result<impl Fn(u8) -> String, impl Debug> {
        let name = name.to_string();
        flaky.call().await.map(|_| move |n| format!("{name}{n}"))
    }

    #[method_retry(initial_interval_secs = 1, no_clone = [operation])]
    async fn higher_order(mut operation: impl AsyncFnMut(&str) -> Reply<usize>) -> Reply<usize> {
        operation("x").await
    }

    #[method_retry(initial_interval_secs = 1)]
    async fn coerced(flaky: &Flaky) -> Reply<Box<dyn Display>> {
        flaky.call().await?;
        Ok(Box::new(5))
    }

    assert_eq!(generic(&Flaky::new(1), &[7, 8], ApiError::Busy).await, Ok(&7));
    assert_eq!(opaque(&Flaky::new(1), 'a').await.unwrap()(1), "a1");
    let flaky = Flaky::new(2);
    assert_eq!(higher_order(async |_| flaky.call().await).await, Ok(3));
    assert_eq!(coerced(&Flaky::new(1)).await.unwrap().to_string(), "5");
}

#[tokio::test(start_paused = true)]
async fn an_error_may_borrow_or_have_no_traits() {
    struct Bare;

    #[derive(Debug, thiserror::Error)]
    #[error("bad {0}")]
    struct Borrowed<'a>(&'a str);

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn bare(flaky: &Flaky) -> Result<usize, Bare> {
        flaky.call().await.map_err(|_| Bare)
    }

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn borrowed(text: &str) -> Result<(), Borrowed<'_>> {
        Err(Borrowed(text))
    }

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn boxed(text: &str) -> Result<(), Box<dyn Error + '_>> {
        Err(Box::new(Borrowed(text)))
    }

    let error = bare(&Flaky::always()).detailed().await.unwrap_err();
    assert_eq!(error.reason(), StopReason::MaximumAttempts);
    let text = String::from("input");
    let error = borrowed(&text).detailed().await.unwrap_err();
    assert!(error.to_string().ends_with("bad input"), "{error}");
    assert_eq!(boxed(&text).detailed().await.unwrap_err().attempts(), 2);
}

struct Connection(Cell<u32>);

trait Native {
    async fn get(&self, key: &str) -> Reply<usize>;
    fn put(&mut self, value: String) -> impl Future<Output = Reply<usize>> + Send;
}

impl Native for Client {
    #[method_retry(initial_interval_secs = 1)]
    async fn get(&self, key: &str) -> Reply<usize> {
        Ok(self.flaky.call().await? + key.len())
    }

    #[method_retry(initial_interval_secs = 1)]
    async fn put(&mut self, value: String) -> Reply<usize> {
        self.name.push_str(&value);
        self.flaky.call().await
    }
}

#[async_trait]
trait Boxed {
    async fn read(&self, retry: Option<&RetryOptions>) -> Reply<&str>;
    async fn write(&mut self, list: Vec<u8>, pair: (u8, u8), connection: Connection) -> Reply<u32>;
}

#[async_trait]
impl Boxed for Client {
    #[method_retry(initial_interval_secs = 1, options = retry)]
    #[tracing::instrument(skip(retry))]
    async fn read(&self, retry: Option<&RetryOptions>) -> Reply<&str> {
        self.flaky.call().await?;
        Ok(&self.name)
    }

    #[tracing::instrument(skip(connection))]
    #[method_retry(initial_interval_secs = 1, no_clone = [connection])]
    async fn write(
        &mut self,
        mut list: Vec<u8>,
        (a, b): (u8, u8),
        connection: Connection,
    ) -> Reply<u32> {
        list.push(a + b);
        assert_eq!(list, [3]);
        self.calls += 1;
        connection.0.set(connection.0.get() + 10);
        self.flaky.call().await?;
        Ok(self.calls + connection.0.get())
    }
}

#[tokio::test(start_paused = true)]
async fn trait_impls_work() {
    assert_eq!(client(2).get("ab").await, Ok(5));
    let mut native = client(1);
    assert_eq!(native.put("x".into()).await, Ok(2));
    assert_eq!(native.name, "cxx");

    let mut boxed: Box<dyn Boxed + Send> = Box::new(client(2));
    let once = RetryOptions::builder().maximum_attempts(1).build();
    assert_eq!(boxed.read(Some(&once)).await, Err(ApiError::Busy));
    assert_eq!(boxed.write(Vec::new(), (1, 2), Connection(Cell::new(0))).await, Ok(22));
    assert_eq!(client(2).read(None).await, Ok("c"));
}

#[tokio::test(start_paused = true)]
async fn instrument_works_on_either_side() {
    #[tracing::instrument]
    #[method_retry(initial_interval_secs = 1)]
    async fn above(flaky: &Flaky) -> Reply<usize> {
        flaky.call().await
    }

    #[method_retry(initial_interval_secs = 1, no_clone = [connection])]
    #[tracing::instrument(skip(connection), err)]
    async fn below(flaky: &Flaky, connection: Connection) -> Reply<u32> {
        connection.0.set(connection.0.get() + 1);
        flaky.call().await.map(|_| connection.0.get())
    }

    #[method_retry(initial_interval_ms = 1)]
    #[tracing::instrument(ret)]
    fn blocking(flaky: &Flaky) -> Reply<usize> {
        flaky.hit()
    }

    assert_eq!(above(&Flaky::new(2)).detailed().await.unwrap(), 3);
    assert_eq!(below(&Flaky::new(2), Connection(Cell::new(0))).await, Ok(3));
    assert_eq!(blocking(&Flaky::new(2)), Ok(3));
}

#[tokio::test(start_paused = true)]
async fn recursion_works() {
    #[method_retry(initial_interval_secs = 1)]
    async fn sum(flaky: &Flaky, n: u32) -> Reply<u32> {
        flaky.call().await?;
        Ok(if n == 0 { 0 } else { n + Box::pin(sum(flaky, n - 1)).await? })
    }

    #[method_retry(initial_interval_ms = 1)]
    fn product(flaky: &Flaky, n: u32) -> Reply<u32> {
        flaky.hit()?;
        Ok(if n == 0 { 1 } else { n * product(flaky, n - 1)? })
    }

    let task = tokio::spawn(async { sum(&Flaky::new(2), 3).await });
    assert_eq!(task.await.unwrap(), Ok(6));
    assert_eq!(product(&Flaky::new(2), 4), Ok(24));
}

#[tokio::test(start_paused = true)]
async fn functions_that_return_futures_work() {
    #[method_retry(initial_interval_secs = 1)]
    fn opaque(flaky: &Flaky) -> impl Future<Output = Reply<usize>> + '_ {
        async move { flaky.call().await }
    }

    #[method_retry(initial_interval_secs = 1)]
    fn boxed(flaky: &Flaky) -> Pin<Box<dyn Future<Output = Reply<usize>> + Send + '_>> {
        Box::pin(async move { flaky.call().await })
    }

    assert_eq!(opaque(&Flaky::new(2)).await, Ok(3));
    assert_eq!(boxed(&Flaky::new(2)).await, Ok(3));
}

macro_rules! method {
    ($name:ident($this:ident, $argument:ident: $type:ty) -> $output:ty, $wait:expr, $stop:pat, $body:block) => {
        #[method_retry(initial_interval_ms = $wait, do_not_retry = [$stop])]
        async fn $name(&mut $this, $argument: $type) -> $output $body
    };
}

impl Client {
    method!(written(self, log: &mut Vec<u32>) -> Reply<usize>, 2 + 3, ApiError::Status(_), {
        self.calls += 1;
        log.push(self.calls);
        self.flaky.call().await
    });
}

#[tokio::test(start_paused = true)]
async fn functions_written_by_macros_work() {
    let (mut client, mut log) = (client(2), Vec::new());
    assert_eq!(client.written(&mut log).await, Ok(3));
    assert_eq!((log, client.flaky.waits()), (vec![1, 2, 3], vec![5, 10]));
}

mod shadowed {
    #![no_implicit_prelude]
    #![allow(dead_code, non_camel_case_types, unused_macros)]

    mod core {}
    mod std {}
    struct Ok;
    struct Err;
    struct Some;
    struct None;
    struct Option;
    struct Result;
    struct Box;
    struct f64;
    struct bool;
    struct str;
    macro_rules! concat {
        () => {};
    }
    macro_rules! matches {
        () => {};
    }

    pub mod renamed {
        pub use ::method_retry::*;
    }

    #[derive(renamed::Failure)]
    #[failure(crate = renamed)]
    pub enum Fault {
        Soft,
        Hard,
    }

    const HALF: ::core::primitive::u8 = 2;

    #[renamed::method_retry(
        crate = renamed,
        initial_interval_ms = HALF * 2,
        attempt_timeout_secs = 1.5,
        do_not_retry = [Fault::Hard, "Hard"],
        map_aborted = |_| Fault::Hard,
        attempt = attempt,
    )]
    pub async fn run(__returns: u8, __cut: u8) -> ::core::result::Result<u8, Fault> {
        if attempt.number() < 3 {
            return ::core::result::Result::Err(Fault::Soft);
        }
        ::core::result::Result::Ok(__returns + __cut)
    }
}

#[tokio::test(start_paused = true)]
async fn shadowed_names_and_a_renamed_crate_work() {
    assert_eq!(shadowed::run(1, 2).await.ok(), Some(3));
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

impl Client {
    #[method_retry(initial_interval_secs = 1)]
    fn detached(
        &mut self,
        mut text: String,
        _context: &str,
    ) -> Pin<Box<dyn Future<Output = Reply<String>> + Send>> {
        self.calls += 1;
        text.push('!');
        let flaky: Arc<Flaky> = self.flaky.clone();
        let mut text = text + &self.name;
        Box::pin(async move {
            text.push('?');
            flaky.call().await.map(|_| text)
        })
    }

    #[method_retry(initial_interval_secs = 1)]
    async fn lookup(&self, _context: &str, _log: &mut Vec<u8>) -> Reply<&str> {
        self.flaky.call().await.map(|_| &*self.name)
    }
}

#[tokio::test(start_paused = true)]
async fn the_statements_before_a_returned_block_run_once() {
    let mut client = client(2);
    let call = tokio::spawn(client.detached("a".into(), ""));
    assert_eq!((call.await.unwrap().unwrap(), client.calls), ("a!c?".into(), 1));
    assert_eq!(client.lookup("", &mut Vec::new()).await, Ok("c"));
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
