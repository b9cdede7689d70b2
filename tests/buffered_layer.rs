//! The tower layer with bodies that are not `Clone`.

#![cfg(feature = "tower")]

mod support;

use std::io;
use std::sync::{Arc, Mutex};

use axum::body::Body;
use bytes::Bytes;
use http::{HeaderMap, Method, Request, Response, StatusCode};
use http_body::Body as _;
use http_body_util::{BodyExt, Channel};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use method_retry::tower::{BufferedRetryLayer, ReplayBody, RetryLayer};
use support::{Flaky, every, ms};
use tokio::time::sleep;
use tower::{BoxError, Layer, ServiceBuilder, ServiceExt, service_fn};

fn layer(limit: usize) -> BufferedRetryLayer {
    RetryLayer::new(every(10).maximum_attempts(3).build()).buffered(limit)
}

fn put<B>(body: B) -> Request<B> {
    Request::put("/").body(body).unwrap()
}

fn trailers() -> HeaderMap {
    HeaderMap::from_iter([(http::header::ETAG, 7.into())])
}

/// `count` chunks of 100 bytes, one each millisecond, and then trailers or an error.
fn chunks(count: u8, fails: bool) -> Channel<Bytes, io::Error> {
    let (mut sender, body) = Channel::new(1);
    tokio::spawn(async move {
        for number in 0..count {
            sender.send_data(vec![number; 100].into()).await?;
            sleep(ms(1)).await;
        }
        if fails {
            sender.abort(io::Error::other("the disk failed"));
            return Ok(());
        }
        sender.send_trailers(trailers()).await
    });
    body
}

fn whole(count: u8) -> Vec<u8> {
    (0..count).flat_map(|number| [number; 100]).collect()
}

/// Answers 503 and then 200.
fn status(flaky: &Flaky) -> StatusCode {
    flaky.hit().map_or(StatusCode::SERVICE_UNAVAILABLE, |_| StatusCode::OK)
}

fn respond(flaky: &Flaky) -> Result<Response<()>, BoxError> {
    Ok(Response::builder().status(status(flaky)).body(())?)
}

#[tokio::test(start_paused = true)]
async fn a_stream_always_arrives_whole_and_is_repeated_only_within_the_limit() {
    for (method, limit, attempts) in
        [(Method::PUT, 900, 2), (Method::PUT, 899, 1), (Method::PUT, 0, 1), (Method::POST, 900, 1)]
    {
        let flaky = Flaky::new(1);
        let service = service_fn(async |request: Request<ReplayBody>| {
            let body = request.into_body().collect().await?;
            assert_eq!(body.trailers(), Some(&trailers()));
            assert_eq!(body.to_bytes(), whole(9));
            respond(&flaky)
        });
        let request = Request::builder().method(method).body(chunks(9, false)).unwrap();
        layer(limit).layer(service).oneshot(request).await.unwrap();
        assert_eq!(flaky.attempts(), attempts);
    }
}

#[tokio::test(start_paused = true)]
async fn each_attempt_has_the_length_and_the_very_same_bytes() {
    for payload in [Bytes::from(whole(9)), Bytes::new()] {
        let flaky = Flaky::new(2);
        let service = service_fn(async |request: Request<ReplayBody>| {
            let mut body = request.into_body();
            assert_eq!(body.size_hint().exact(), Some(payload.len() as u64));
            if !payload.is_empty() {
                let chunk = body.frame().await.unwrap()?.into_data().unwrap();
                assert_eq!(chunk.as_ptr_range(), payload.as_ptr_range());
            }
            assert!(body.is_end_stream());
            respond(&flaky)
        });
        layer(900).layer(service).oneshot(put(Body::from(payload.clone()))).await.unwrap();
        assert_eq!(flaky.attempts(), 3);
    }
}

#[tokio::test(start_paused = true)]
async fn an_attempt_that_reads_on_after_its_answer_yields_to_the_next() {
    for (failures, complete) in [(1, &[false, true][..]), (9, &[false, false, true])] {
        let (flaky, readers) = (Flaky::new(failures), Mutex::new(Vec::new()));
        let service = service_fn(async |request: Request<ReplayBody>| {
            readers.lock().unwrap().push(tokio::spawn(request.into_body().collect()));
            sleep(ms(1)).await;
            respond(&flaky)
        });
        layer(700).layer(service).oneshot(put(chunks(50, false))).await.unwrap();
        let mut bodies = Vec::new();
        for reader in readers.into_inner().unwrap() {
            bodies.push(reader.await.unwrap().ok().map(|body| body.to_bytes().to_vec()));
        }
        assert_eq!(bodies, complete.iter().map(|it| it.then(|| whole(50))).collect::<Vec<_>>());
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_that_fails_ends_the_call_with_its_error() {
    let service = service_fn(async |request: Request<ReplayBody>| {
        request.into_body().collect().await.map(Response::new)
    });
    let error = layer(900).layer(service).oneshot(put(chunks(2, true))).await.unwrap_err();
    assert_eq!(error.attempts(), 1);
    assert_eq!(error.last_error().unwrap().to_string(), "the disk failed");
}

#[tokio::test]
async fn it_wraps_hypers_client_in_a_proxy() {
    async fn serve(router: axum::Router) -> String {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, router).into_future());
        url
    }

    let flaky = Arc::new(Flaky::new(2));
    let echo = async move |body: Bytes| (status(&flaky), body);
    let origin = serve(axum::Router::new().fallback(echo)).await;
    let client = Client::builder(TokioExecutor::new()).build_http();
    let client = ServiceBuilder::new().layer(layer(9000)).map_err(io::Error::other).service(client);
    let forward = async move |mut request: Request<Body>| {
        *request.uri_mut() = origin.parse().unwrap();
        client.oneshot(request).await.unwrap()
    };
    let proxy = serve(axum::Router::new().fallback(forward)).await;

    let request = Request::put(proxy).body(chunks(9, false)).unwrap();
    let response =
        Client::builder(TokioExecutor::new()).build_http().request(request).await.unwrap();
    assert_eq!(response.status(), 200);
    assert_eq!(response.collect().await.unwrap().to_bytes(), whole(9));
}
