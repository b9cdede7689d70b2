//! `#[method_retry]` on traits. This file is also built as edition 2021.

#![deny(warnings)]

mod support;

use std::fmt::Display;
use std::future::Future;
use std::sync::Arc;

use async_trait::async_trait;
use method_retry::{Aborted, Failure, PolicyLayer, RetryOptions, StopReason, method_retry};
use support::{ApiError, Flaky, every, ms, secs};

type Reply<T> = Result<T, ApiError>;

struct Ticket;

#[method_retry]
trait Payments {
    const CURRENCY: &'static str;
    type Receipt;

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 3, do_not_retry = [ApiError::NotFound, ApiError::Status(400)])]
    async fn charge(&self, order: String) -> Reply<usize>;

    #[method_retry(initial_interval_ms = 1, maximum_attempts = 3)]
    fn blocking(&self) -> Reply<usize>;

    #[method_retry(initial_interval_secs = 1)]
    async fn generic<V: Display + Clone>(
        &self,
        value: V,
        _: u8,
    ) -> Result<(V, Self::Receipt), ApiError>;

    #[method_retry(initial_interval_secs = 1)]
    fn sendable(&self) -> impl Future<Output = Reply<usize>> + Send;

    #[method_retry(initial_interval_secs = 1, options = retry)]
    async fn with_own(&self, retry: &RetryOptions) -> Reply<usize> {
        assert_ne!(*retry, RetryOptions::default());
        self.plain().await
    }

    #[cfg(any())]
    #[method_retry(initial_interval_secs = 1)]
    async fn absent(&self) -> Missing;

    async fn plain(&self) -> Reply<usize>;

    async fn redeem(&self, ticket: Ticket) -> Reply<usize>;

    fn label(&self) -> &'static str;

    fn ticket(&self) -> Ticket {
        Ticket
    }
}

impl Payments for Flaky {
    const CURRENCY: &'static str = "EUR";
    type Receipt = usize;

    async fn charge(&self, _: String) -> Reply<usize> {
        self.call().await
    }

    fn blocking(&self) -> Reply<usize> {
        self.hit()
    }

    async fn generic<V: Display + Clone>(&self, value: V, _: u8) -> Reply<(V, usize)> {
        Ok((value, self.call().await?))
    }

    async fn sendable(&self) -> Reply<usize> {
        self.call().await
    }

    async fn plain(&self) -> Reply<usize> {
        self.call().await
    }

    async fn redeem(&self, _: Ticket) -> Reply<usize> {
        self.call().await
    }

    fn label(&self) -> &'static str {
        "flaky"
    }
}

#[tokio::test(start_paused = true)]
async fn a_stub_retries_each_kind_of_method_and_the_implementation_does_not() {
    let stub = |failures| PaymentsStub::new(Flaky::new(failures));
    assert_eq!(Flaky::new(1).charge(String::new()).await, Err(ApiError::Busy));
    assert_eq!(stub(2).charge(String::new()).await, Ok(3));
    assert_eq!(stub(3).charge(String::new()).await, Err(ApiError::Busy));
    assert_eq!(stub(2).blocking(), Ok(3));
    assert_eq!(stub(2).generic('v', 0).await, Ok(('v', 3)));
    let task = tokio::spawn(async move { stub(2).sendable().await });
    assert_eq!(task.await.unwrap(), Ok(3));
    assert_eq!(stub(0).label(), "flaky");
    assert_eq!(<PaymentsStub<Flaky>>::CURRENCY, "EUR");

    let listed = PaymentsStub::new(Flaky::always().with(ApiError::NotFound));
    let error = listed.charge(String::new()).detailed().await.unwrap_err();
    assert_eq!(error.reason(), StopReason::NonRetryable);
}

#[tokio::test(start_paused = true)]
async fn the_order_is_annotation_stub_method_call() {
    let build = || {
        PaymentsStub::builder(Flaky::always())
            .method_options(PaymentsStub::CHARGE, &every(30).build())
            .options(&every(20).backoff_coefficient(3.0).build())
            .build()
            .unwrap()
    };
    let stub = build();
    stub.charge(String::new()).await.unwrap_err();
    assert_eq!(PaymentsStub::inner(&stub).waits(), [30, 90]);

    let stub = build();
    let call = stub.charge(String::new()).with_options(&every(40).build());
    call.await.unwrap_err();
    assert_eq!(PaymentsStub::inner(&stub).waits(), [40, 120]);

    let stub = build();
    let own = RetryOptions::builder().maximum_attempts(3).build();
    stub.with_own(&own).await.unwrap_err();
    assert_eq!(PaymentsStub::inner(&stub).waits(), [20, 60]);
}

#[tokio::test(start_paused = true)]
async fn an_unannotated_method_repeats_only_with_options_and_only_if_it_can() {
    let bare = PaymentsStub::builder(Flaky::always()).options(&RetryOptions::default());
    let bare = bare.build().unwrap();
    assert_eq!(bare.plain().await, Err(ApiError::Busy));
    assert_eq!(PaymentsStub::inner(&bare).attempts(), 1);

    let build = || PaymentsStub::builder(Flaky::new(2)).options(&every(1).build());
    assert_eq!(build().build().unwrap().plain().await, Ok(3));
    let stub = build().build().unwrap();
    assert_eq!(stub.redeem(stub.ticket()).await, Err(ApiError::Busy));

    for method in [PaymentsStub::REDEEM, PaymentsStub::LABEL, PaymentsStub::TICKET] {
        let error = build().method_options(method, &every(1).build()).build().unwrap_err();
        assert!(error.to_string().contains(method.name()), "{error}");
    }
}

#[test]
fn a_bad_override_fails_when_the_stub_is_built() {
    let build = |options: RetryOptions| {
        let builder = PaymentsStub::builder(Flaky::always()).options(&options);
        builder.build().unwrap_err()
    };
    let error = build(RetryOptions::builder().maximum_interval(ms(5)).build());
    assert_eq!((error.field(), error.layer()), ("maximum_interval", PolicyLayer::Stub));
    assert!(error.to_string().contains("Payments::charge"), "{error}");

    let error = build(every(1).attempt_timeout(secs(1)).build());
    assert!(error.to_string().contains("Payments::blocking"), "{error}");
    let error = build(RetryOptions::builder().maximum_attempts(2).build());
    assert!(error.to_string().contains("Payments::plain"), "{error}");

    let one = PaymentsStub::builder(Flaky::always())
        .method_options(PaymentsStub::SENDABLE, &every(0).build());
    assert_eq!(one.build().unwrap_err().layer(), PolicyLayer::Method);
}

#[test]
fn annotations_are_values() {
    let expected = every(1000).maximum_attempts(3).build();
    assert_eq!(PaymentsStub::CHARGE.annotation(), Some(expected));
    assert_eq!(PaymentsStub::PLAIN.annotation(), None);
    assert!(PaymentsStub::CHARGE.name().ends_with("::Payments::charge"));

    let policy = PaymentsStub::CHARGE.policy(&every(5).build()).unwrap();
    assert_eq!((policy.initial_interval(), policy.maximum_attempts()), (ms(5), Some(3)));
    let patterns = policy.do_not_retry_patterns().iter();
    let patterns: Vec<_> = patterns.map(|it| (it.source(), it.failure_type())).collect();
    assert_eq!(
        patterns,
        [("ApiError::NotFound", Some("NotFound")), ("ApiError::Status(400)", None)]
    );
}

#[method_retry]
#[async_trait]
trait Above: Send + Sync {
    #[method_retry(initial_interval_secs = 1)]
    async fn get(&self, key: &str) -> Reply<usize>;

    async fn name(&self) -> &str {
        "above"
    }

    fn detached(&self) -> std::pin::Pin<Box<dyn Future<Output = Reply<u8>> + Send>> {
        Box::pin(async { Ok(1) })
    }

    async fn other(&self, key: String) -> Reply<usize> {
        self.get(&key).await
    }
}

#[async_trait]
#[method_retry]
trait Below<K: Clone + Send + 'static> {
    #[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 1)]
    async fn put(&mut self, key: K) -> Reply<usize>;
}

#[async_trait]
impl Above for Flaky {
    async fn get(&self, _: &str) -> Reply<usize> {
        self.call().await
    }
}

#[async_trait]
impl Below<u8> for Flaky {
    async fn put(&mut self, _: u8) -> Reply<usize> {
        self.call().await
    }
}

#[tokio::test(start_paused = true)]
async fn async_trait_works_on_either_side_and_around_arc_dyn() {
    let shared = || -> Arc<dyn Above> { Arc::new(Flaky::new(2)) };
    let stub: AboveStub<Arc<dyn Above>> = AboveStub::new(shared());
    let stub: Arc<dyn Above> = Arc::new(stub.clone());
    assert_eq!(tokio::spawn(async move { stub.get("k").await }).await.unwrap(), Ok(3));
    let stub = AboveStub::builder(shared()).options(&every(1).build()).build();
    assert_eq!(stub.unwrap().other("k".into()).await, Ok(3));
    let stub = AboveStub::new(shared());
    assert_eq!((stub.name().await, stub.detached().await), ("above", Ok(1)));
    assert_eq!(BelowStub::new(Flaky::new(2)).put(1).await, Ok(3));
}

#[method_retry(no_arc)]
trait Store: Sized {
    type Error: Failure + From<Aborted>;

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn load(&mut self) -> Result<usize, Self::Error>;

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn text(&self) -> Result<usize, String>;

    #[method_retry(initial_interval_secs = 1)]
    async fn close(self) -> Reply<usize>;

    #[method_retry(initial_interval_secs = 1)]
    async fn probe(flaky: &Flaky) -> Reply<usize>;

    fn slot(&mut self) -> Reply<&mut Arc<Flaky>>;

    fn into_list(self) -> Vec<Self> {
        vec![self]
    }
}

#[derive(Clone, Debug)]
struct Disk(Arc<Flaky>);

impl Store for Disk {
    type Error = ApiError;

    async fn load(&mut self) -> Reply<usize> {
        self.0.call().await
    }

    async fn text(&self) -> Result<usize, String> {
        self.0.call().await.map_err(|error| error.to_string())
    }

    async fn close(self) -> Reply<usize> {
        self.0.call().await
    }

    async fn probe(flaky: &Flaky) -> Reply<usize> {
        flaky.call().await
    }

    fn slot(&mut self) -> Reply<&mut Arc<Flaky>> {
        Ok(&mut self.0)
    }
}

#[tokio::test(start_paused = true)]
async fn every_receiver_works() {
    let stub = || StoreStub::new(Disk(Arc::new(Flaky::new(1))));
    assert_eq!(stub().load().await, Ok(2));
    assert_eq!(stub().text().await, Ok(2));
    assert_eq!(stub().close().await, Ok(2));
    assert_eq!(<StoreStub<Disk>>::probe(&Flaky::new(1)).await, Ok(2));
    assert_eq!(stub().slot().unwrap().attempts(), 0);
    assert_eq!(stub().into_list().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn options_are_checked_against_each_error_type() {
    let build = |method, options: &RetryOptions| {
        let disk = Disk(Arc::new(Flaky::always().taking(secs(60))));
        StoreStub::builder(disk).method_options(method, options).build()
    };
    let timeout = RetryOptions::builder().total_timeout(secs(5)).build();
    let names = RetryOptions::builder().do_not_retry(["Busy"]).build();

    assert_eq!(build(StoreStub::TEXT, &timeout).unwrap_err().field(), "total_timeout");
    assert_eq!(build(StoreStub::TEXT, &names).unwrap_err().field(), "do_not_retry");
    let each = RetryOptions::builder().attempt_timeout(secs(5)).build();
    assert_eq!(build(StoreStub::TEXT, &each).unwrap_err().field(), "attempt_timeout");
    let untimed = build(StoreStub::TEXT, &every(1).build()).unwrap();
    let invalid = RetryOptions::builder().maximum_interval(ms(0)).build();
    let error = untimed.text().with_options(&invalid).await.unwrap_err();
    assert_eq!(error.reason(), StopReason::InvalidOptions);
    let unchecked = StoreStub::new(Disk(Arc::new(Flaky::new(0))));
    assert!(unchecked.text().with_options(&invalid).await.is_err());
    let cut = build(StoreStub::LOAD, &timeout).unwrap().load().await;
    assert!(matches!(cut, Err(ApiError::Aborted(_))), "{cut:?}");
    let listed = build(StoreStub::LOAD, &names).unwrap().load().detailed().await;
    assert_eq!(listed.unwrap_err().reason(), StopReason::NonRetryable);
}

#[tokio::test]
async fn a_variant_that_the_constant_cannot_name_is_left_to_the_attempt() {
    #[derive(Debug, Failure)]
    enum Lookup<K> {
        Missing(K),
    }

    #[method_retry]
    trait Table {
        type Key;

        #[method_retry(initial_interval_secs = 1, do_not_retry = [Lookup::Missing])]
        async fn find(&self) -> Result<(), Lookup<Self::Key>>;
    }

    impl Table for u8 {
        type Key = u8;

        async fn find(&self) -> Result<(), Lookup<u8>> {
            Err(Lookup::Missing(*self))
        }
    }

    let policy = TableStub::FIND.policy(&RetryOptions::default()).unwrap();
    assert_eq!(policy.do_not_retry_patterns()[0].failure_type(), None);
    let failed = TableStub::new(7).find().once(1, None).await.unwrap_err();
    assert_eq!(failed.class, method_retry::FailureClass::NonRetryable);
    assert!(matches!(failed.error, Lookup::Missing(7)));
}

#[tokio::test(start_paused = true)]
async fn the_options_of_a_call_may_complete_those_of_the_stub() {
    #[method_retry]
    trait Open {
        #[method_retry(options = retry)]
        async fn get(&self, retry: &RetryOptions) -> Reply<usize>;
    }

    impl Open for Flaky {
        async fn get(&self, _: &RetryOptions) -> Reply<usize> {
            self.call().await
        }
    }

    let build =
        |options: RetryOptions| OpenStub::builder(Flaky::always()).options(&options).build();
    let stub = build(RetryOptions::builder().maximum_attempts(2).build()).unwrap();
    stub.get(&every(5).build()).await.unwrap_err();
    assert_eq!(OpenStub::inner(&stub).waits(), [5]);
    let bad = build(RetryOptions::builder().backoff_coefficient(0.5).build());
    assert_eq!(bad.unwrap_err().field(), "backoff_coefficient");
}
