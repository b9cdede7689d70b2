//! Client streams and the replay buffer.

use bytes::Bytes;
use serde_json::json;
use tonic::Code;
use tonic::codegen::tokio_stream::StreamExt;
use tonic_health::pb::health_client::HealthClient;

use crate::client::{DOWN, config, layer, messages, request, retrying, start, upload};
use crate::server::Server;
use crate::server::Step::Early;
use crate::support::ms;

/// What the server gets of a stream that is sent once.
async fn whole(count: u8, size: usize) -> Vec<u8> {
    let (server, channel) = start(&json!({}), &[]);
    assert_eq!(upload(&channel, messages(count, size)).await, Code::Ok);
    server.seen().remove(0).body
}

#[tokio::test(start_paused = true)]
async fn a_retry_sends_what_was_read_and_then_the_rest() {
    let (server, channel) = start(&config(json!({})), &[Early(Code::Unavailable), DOWN]);
    let slow = messages(9, 100).then(|message| async {
        tokio::time::sleep(ms(30)).await;
        message
    });
    assert_eq!(upload(&channel, slow).await, Code::Ok);
    let (seen, whole) = (server.seen(), whole(9, 100).await);
    assert_eq!(seen[0].body, whole[..107]);
    assert_eq!([&seen[1].body, &seen[2].body], [&whole; 2]);
}

#[tokio::test(start_paused = true)]
async fn past_the_limit_a_request_goes_through_whole_and_once() {
    let whole = whole(9, 50_000).await;
    for (limit, code, attempts) in
        [(whole.len(), Code::Ok, 2), (whole.len() - 1, Code::Unavailable, 1)]
    {
        let server = Server::new(&[DOWN]);
        let channel = layer(&config(json!({}))).buffer_limit(limit).layer(server.channel());
        assert_eq!(
            (upload(&channel, messages(9, 50_000)).await, server.attempts()),
            (code, attempts)
        );
        assert!(server.seen().iter().all(|seen| seen.body == whole));
    }
}

#[tokio::test(start_paused = true)]
async fn a_stream_that_outgrows_the_buffer_in_a_retry_still_arrives() {
    let server = Server::new(&[Early(Code::Unavailable)]);
    let channel = layer(&config(json!({}))).buffer_limit(500).layer(server.channel());
    let slow = messages(50, 100).then(|message: Bytes| async {
        tokio::time::sleep(ms(1)).await;
        message
    });
    assert_eq!(upload(&channel, slow).await, Code::Ok);
    assert_eq!(server.seen()[1].body, whole(50, 100).await);
}

#[tokio::test(start_paused = true)]
async fn a_request_that_cannot_be_encoded_is_not_retried() {
    let all: Vec<_> = (1..=16).collect();
    let (server, channel) = start(&retrying(json!({ "retryableStatusCodes": all })), &[]);
    HealthClient::new(channel).max_encoding_message_size(1).check(request()).await.unwrap_err();
    assert_eq!(server.elapsed(), 0);
}
