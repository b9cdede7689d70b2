//! Hedging in the tower layer.

#![cfg(feature = "tower")]

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use bytes::Bytes;
use http::{Method, Request, Response};
use http_body_util::{BodyExt, Channel};
use method_retry::tower::{Idempotent, ReplayBody, RetryLayer};
use method_retry::{ApplicationFailure, Hedge};
use tokio::time::{Instant, sleep};
use tower::{BoxError, Layer, ServiceBuilder, ServiceExt, service_fn};

use crate::script::{HANGS, Script, eager, fails, ok};
use crate::support::ApiError::{self, Status};
use crate::support::{every, ms};

fn layer(hedge: Hedge) -> RetryLayer<Option<Hedge>> {
    RetryLayer::new(every(100).maximum_attempts(2).build()).hedge(hedge)
}

fn request<B>(method: Method, body: B) -> Request<B> {
    Request::builder().method(method).body(body).unwrap()
}

/// The body of a response is the number of its request.
async fn respond(script: &Script) -> Result<Response<usize>, ApiError> {
    let (status, number) = match script.call().await {
        Err(Status(status)) => (status, 0),
        other => (200, other?),
    };
    Ok(Response::builder().status(status).body(number).unwrap())
}

async fn send(hedge: &Hedge, script: &Script, request: Request<()>) -> (u16, usize) {
    let service = layer(hedge.clone()).layer(service_fn(|_| respond(script)));
    let response = service.oneshot(request).await.unwrap();
    (response.status().as_u16(), response.into_body())
}

#[tokio::test(start_paused = true)]
async fn only_a_request_that_may_be_repeated_is_hedged() {
    let mut keyed = request(Method::POST, ());
    keyed.extensions_mut().insert(Idempotent);
    let [get, post, patch] = [Method::GET, Method::POST, Method::PATCH].map(|it| request(it, ()));
    for (request, requests) in [(get, 2), (keyed, 2), (post, 1), (patch, 1)] {
        let script = Script::new([ok(50), ok(1)]);
        assert_eq!(send(&eager(), &script, request).await, (200, requests));
        assert_eq!((script.starts().len(), script.running()), (requests, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn other_requests_earn_no_copies_and_teach_nothing() {
    let (learnt, fixed) = (Hedge::new(), Hedge::after(ms(10)));
    for _ in 0..100 {
        for hedge in [&learnt, &fixed] {
            send(hedge, &Script::new([ok(50)]), request(Method::POST, ())).await;
        }
    }
    assert_eq!(learnt.delay(), None);
    assert_eq!(send(&fixed, &Script::new([ok(50)]), request(Method::GET, ())).await, (200, 1));
}

#[tokio::test(start_paused = true)]
async fn a_retryable_status_does_not_win_and_any_other_does() {
    for (replies, expected) in [
        (vec![ok(50), fails(1, Status(503))], (200, 1)),
        (vec![HANGS, fails(1, Status(404))], (404, 0)),
        (vec![fails(50, Status(503)), fails(1, Status(503)), ok(1)], (200, 3)),
    ] {
        assert_eq!(send(&eager(), &Script::new(replies), request(Method::GET, ())).await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn the_second_copy_waits_for_readiness() {
    let script = Script::new([fails(50, Status(503)), ok(1)]);
    let stack = ServiceBuilder::new().layer(layer(eager())).concurrency_limit(1);
    stack.service_fn(|_| respond(&script)).oneshot(request(Method::GET, ())).await.unwrap();
    assert_eq!(script.starts(), [0, 50]);
}

/// Nine chunks of 100 bytes, the first after `pause` and one every 3 ms from then on.
fn upload(pause: u64) -> Request<Channel<Bytes>> {
    let (mut sender, body) = Channel::new(1);
    tokio::spawn(async move {
        sleep(ms(pause)).await;
        for number in 0..9 {
            _ = sender.send_data(vec![number; 100].into()).await;
            sleep(ms(3)).await;
        }
    });
    request(Method::PUT, body)
}

/// A part of a body is refused for good, as many clients do.
async fn read_whole(request: Request<ReplayBody>) -> Result<(), BoxError> {
    let refuse = |_| ApplicationFailure::non_retryable("Body", "it failed");
    let body = request.into_body().collect().await.map_err(refuse)?;
    assert_eq!(body.to_bytes(), (0..9).flat_map(|number| [number; 100]).collect::<Vec<u8>>());
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_stream_is_copied_only_while_it_fits_the_buffer() {
    for (limit, winner) in [(900, 2), (200, 1)] {
        let script = Script::new([ok(50), ok(1)]);
        let service = service_fn(async |request| {
            let (read, response) = tokio::join!(read_whole(request), respond(&script));
            read.and(Ok(response?))
        });
        let service = layer(eager()).buffered(limit).layer(service);
        assert_eq!(service.oneshot(upload(0)).await.unwrap().into_body(), winner);
    }
}

#[tokio::test(start_paused = true)]
async fn a_copy_that_falls_out_of_the_buffer_does_not_end_the_other() {
    for slow_reader in [0, 1] {
        let copies = AtomicUsize::new(0);
        let service = service_fn(async |request| {
            let copy = copies.fetch_add(1, SeqCst);
            if copy == slow_reader {
                sleep(ms(60)).await;
            }
            read_whole(request).await?;
            sleep(ms(100)).await;
            Ok::<_, BoxError>(Response::new(copy))
        });
        let service = layer(eager()).buffered(200).layer(service);
        assert_eq!(service.oneshot(upload(20)).await.unwrap().into_body(), 1 - slow_reader);
    }
}

#[tokio::test(start_paused = true)]
async fn a_failed_copy_that_is_still_read_does_not_push_the_other_out() {
    let (began, failed_reader) = (Instant::now(), Mutex::new(None));
    let service = service_fn(async |request| {
        if began.elapsed().is_zero() {
            sleep(ms(60)).await;
            return read_whole(request).await.map(Response::new);
        }
        *failed_reader.lock().unwrap() = Some(tokio::spawn(read_whole(request)));
        Ok(Response::builder().status(503).body(())?)
    });
    let service = layer(eager()).buffered(200).layer(service);
    assert_eq!(service.oneshot(upload(20)).await.unwrap().status(), 200);
    let failed_reader = failed_reader.into_inner().unwrap().unwrap();
    assert!(failed_reader.await.unwrap().is_err());
}

#[tokio::test(start_paused = true)]
async fn a_layer_whose_hedge_is_none_retries_and_sends_no_copy() {
    let script = Script::new([fails(50, Status(503)), ok(50)]);
    let layer = RetryLayer::new(every(100).build()).hedge(None);
    let response = layer.layer(service_fn(|_| respond(&script))).oneshot(request(Method::GET, ()));
    let started = Instant::now();
    assert_eq!(response.await.unwrap().into_body(), 2);
    assert_eq!((script.starts().len(), started.elapsed()), (2, ms(200)));
}
