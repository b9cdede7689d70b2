//! Which attempts a `retryPolicy` makes, and when.

use serde_json::json;
use tonic::Code;
use tonic_health::pb::health_client::HealthClient;

use crate::client::{DOWN, check, config, request, retrying, send, start};
use crate::server::Step::{Fail, Headers, Http, Message, Pushback};

/// Within A6's fifth, and the timer's millisecond.
fn is_about(gaps: &[u128], waits: &[u128]) -> bool {
    gaps.len() == waits.len()
        && gaps.iter().zip(waits).all(|(gap, wait)| gap.abs_diff(*wait) <= wait / 5 + 1)
}

#[tokio::test(start_paused = true)]
async fn each_attempt_has_the_whole_request_and_its_count() {
    let (server, channel) = start(&config(json!({})), &[DOWN, DOWN]);
    let mut request = request();
    request.metadata_mut().insert("tenant", "7".parse().unwrap());
    request.metadata_mut().insert("grpc-previous-rpc-attempts", "9".parse().unwrap());
    let response = send(&channel, request).await.unwrap();
    assert_eq!(response.metadata().get("grpc-previous-rpc-attempts").unwrap(), "2");
    assert_eq!(server.headers("grpc-previous-rpc-attempts"), ["-", "1", "2"]);
    assert_eq!(server.headers("tenant"), ["7"; 3]);
    assert!(server.seen().iter().all(|seen| seen.body == b"\0\0\0\0\x08\n\x06orders"));
}

#[tokio::test(start_paused = true)]
async fn the_last_status_is_returned_after_at_most_five_attempts() {
    let (server, channel) =
        start(&retrying(json!({ "maxAttempts": 100, "maxBackoff": "0.3s" })), &[DOWN; 9]);
    let status = send(&channel, request()).await.unwrap_err();
    assert_eq!((status.code(), status.message()), (Code::Unavailable, "scripted"));
    assert!(is_about(&server.gaps(), &[100, 200, 300, 300]), "{:?}", server.gaps());
}

#[tokio::test(start_paused = true)]
async fn waits_spread_a_fifth_to_either_side() {
    let (server, channel) = start(&config(json!({})), &[]);
    let mut waits = Vec::new();
    for _ in 0..200 {
        server.play(&[DOWN]);
        check(&channel).await;
        waits.extend(server.gaps());
    }
    assert!(is_about(&waits, &[100; 200]));
    assert!(waits.iter().any(|&it| it < 90) && waits.iter().any(|&it| it > 110));
}

#[tokio::test(start_paused = true)]
async fn exactly_the_listed_codes_are_retried() {
    for listed in 1..=16 {
        let (server, channel) = start(&retrying(json!({ "retryableStatusCodes": [listed] })), &[]);
        for sent in 1..=16 {
            server.play(&[Fail(sent.into())]);
            let expected = if sent == listed { (Code::Ok, 2) } else { (sent.into(), 1) };
            assert_eq!((check(&channel).await, server.attempts()), expected, "{listed} {sent}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_method_with_no_policy_is_sent_once() {
    for config in [
        json!({}),
        config(json!({ "name": [{ "service": "shop.Other" }] })),
        config(json!({ "retryPolicy": null, "timeout": "5s" })),
        retrying(json!({ "retryableStatusCodes": [] })),
    ] {
        let (server, channel) = start(&config, &[DOWN]);
        assert_eq!((check(&channel).await, server.attempts()), (Code::Unavailable, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn a_response_that_has_begun_is_not_retried() {
    for step in [Headers(Code::Unavailable), Message(Code::Unavailable)] {
        let (server, channel) = start(&config(json!({})), &[step]);
        assert_eq!((check(&channel).await, server.attempts()), (Code::Unavailable, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_stream_is_retried_until_it_begins() {
    let (server, channel) = start(&config(json!({})), &[DOWN, Message(Code::Unavailable)]);
    let mut client = HealthClient::with_interceptor(channel, Ok);
    let mut stream = client.watch(request()).await.unwrap().into_inner();
    assert!(stream.message().await.unwrap().is_some());
    assert_eq!(stream.message().await.unwrap_err().code(), Code::Unavailable);
    assert_eq!(server.attempts(), 2);
}

#[tokio::test(start_paused = true)]
async fn pushback_replaces_the_wait_and_starts_the_backoff_again() {
    for (text, wait) in [("0", 0), ("7", 7), ("5000", 5000)] {
        let script = [DOWN, Pushback(Code::Unavailable, text), DOWN, DOWN];
        let (server, channel) = start(&retrying(json!({ "maxAttempts": 5 })), &script);
        assert_eq!(check(&channel).await, Code::Ok);
        assert_eq!(server.gaps()[1], wait);
        assert!(is_about(&server.gaps(), &[100, wait, 100, 200]), "{:?}", server.gaps());
    }
}

#[tokio::test(start_paused = true)]
async fn pushback_can_forbid_a_retry_but_adds_none() {
    let listed = retrying(json!({ "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"] }));
    for (code, text, attempts) in [
        (Code::Unavailable, "-1", 1),
        (Code::Unavailable, "soon", 1),
        (Code::Cancelled, "-1", 1),
        (Code::Internal, "5", 1),
        (Code::Unavailable, "5", 4),
    ] {
        let (server, channel) = start(&listed, &[Pushback(code, text); 9]);
        assert_eq!((check(&channel).await, server.attempts()), (code, attempts));
    }
}

#[tokio::test(start_paused = true)]
async fn a_gateways_status_counts_as_its_code() {
    for (status, code, attempts) in [
        (503, Code::Ok, 2),
        (429, Code::Ok, 2),
        (500, Code::Unknown, 1),
        (404, Code::Unimplemented, 1),
    ] {
        let (server, channel) = start(&config(json!({})), &[Http(status)]);
        assert_eq!((check(&channel).await, server.attempts()), (code, attempts), "{status}");
    }
}
