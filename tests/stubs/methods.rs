//! Which methods a stub retries.

use std::sync::Arc;

use method_retry::{RetryOptions, StopReason};

use crate::payments::{Payments, PaymentsStub};
use crate::store::{Disk, Store, StoreStub};
use crate::support::{ApiError, Flaky, every};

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
