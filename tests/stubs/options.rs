//! How a stub's options are merged and checked.

use std::sync::Arc;

use method_retry::{PolicyLayer, RetryOptions, StopReason, method_retry};

use crate::Reply;
use crate::payments::{Payments, PaymentsStub};
use crate::store::{Disk, Store, StoreStub};
use crate::support::{ApiError, Flaky, every, ms, secs};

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

#[tokio::test(start_paused = true)]
async fn options_are_checked_against_each_error_type() {
    let build = |method, options: &RetryOptions| {
        let disk = Disk(Arc::new(Flaky::always().taking(secs(60))));
        StoreStub::builder(disk).method_options(method, options).build()
    };
    let timeout = RetryOptions::builder().total_timeout(secs(5)).build();
    let names = RetryOptions::builder().do_not_retry(["Busy"]).build();

    assert_eq!(build(StoreStub::TEXT, &timeout).unwrap_err().field(), "total_timeout");
    assert!(build(StoreStub::TEXT, &names).is_ok());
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

#[test]
fn a_policy_names_the_layers_of_the_stub() {
    let stub = PaymentsStub::builder(Flaky::always())
        .options(&every(20).backoff_coefficient(3.0).build())
        .method_options(PaymentsStub::CHARGE, &every(30).build())
        .build()
        .unwrap();
    let policy = stub.charge(String::new()).policy().unwrap();
    assert_eq!(policy.set_by("backoff_coefficient"), Some(PolicyLayer::Stub));
    assert_eq!(policy.set_by("initial_interval"), Some(PolicyLayer::Method));
    assert_eq!(policy.set_by("maximum_attempts"), Some(PolicyLayer::Annotation));
}
