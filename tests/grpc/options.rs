//! `RetryOptions` in place of a config, and on a request.

use method_retry::grpc::GrpcRetryLayer;
use method_retry::{Jitter, RetryBudget, RetryOptions, RetryOptionsBuilder};
use serde_json::json;
use tonic::{Code, Status};

use crate::client::{DOWN, Retrying, check, code, config, request, send, start};
use crate::server::Step::{Fail, Hang};
use crate::server::{Server, Step};
use crate::support::{every, ms, secs};

async fn send_with(channel: &Retrying, options: RetryOptionsBuilder) -> Result<(), Status> {
    let mut request = request();
    request.extensions_mut().insert(options.build());
    send(channel, request).await.map(drop)
}

fn start_with(options: RetryOptionsBuilder, script: &[Step]) -> (Server, Retrying) {
    let server = Server::new(script);
    let channel = GrpcRetryLayer::new(options.build()).layer(server.channel());
    (server, channel)
}

#[tokio::test(start_paused = true)]
async fn plain_options_retry_the_usual_codes_with_their_own_waits() {
    let script = [DOWN, Fail(Code::Aborted), Fail(Code::NotFound)];
    let (server, channel) = start_with(every(10), &script);
    assert_eq!((check(&channel).await, server.gaps()), (Code::NotFound, vec![10, 20]));

    server.play(&[Fail(Code::Cancelled)]);
    assert_eq!((check(&channel).await, server.attempts()), (Code::Cancelled, 1));
}

#[tokio::test(start_paused = true)]
async fn a_cut_attempt_is_retried() {
    let (server, channel) = start_with(every(10).attempt_timeout(secs(1)), &[Hang]);
    assert_eq!((check(&channel).await, server.gaps()), (Code::Ok, vec![1010]));
    assert_eq!(server.headers("grpc-timeout"), ["1000m"; 2]);
}

#[tokio::test(start_paused = true)]
async fn a_budget_pays_for_retries() {
    let (server, channel) =
        start_with(every(10).budget(RetryBudget::new(2).fail_fast()), &[DOWN; 9]);
    assert_eq!((check(&channel).await, server.attempts()), (Code::Unavailable, 3));
}

#[tokio::test(start_paused = true)]
async fn a_request_overrides_the_config_field_by_field() {
    let (server, channel) = start(&config(json!({})), &[DOWN; 9]);
    let patient = RetryOptions::builder().maximum_attempts(7).jitter(Jitter::None);
    assert_eq!(code(send_with(&channel, patient).await), Code::Unavailable);
    assert_eq!(server.gaps(), [100, 200, 400, 800, 1000, 1000]);
}

#[tokio::test(start_paused = true)]
async fn a_request_can_bring_a_policy_or_only_a_timeout() {
    let (server, channel) =
        start(&config(json!({ "retryPolicy": null, "timeout": "9s" })), &[DOWN; 2]);
    send_with(&channel, every(10)).await.unwrap();
    assert_eq!(server.headers("grpc-timeout"), ["9000m", "8990m", "8970m"]);

    server.play(&[DOWN]);
    send_with(&channel, RetryOptions::builder().total_timeout(ms(50))).await.unwrap_err();
    assert_eq!(server.headers("grpc-timeout"), ["50m"]);
}

#[tokio::test(start_paused = true)]
async fn invalid_options_send_nothing_and_say_why() {
    let (server, channel) = start(&json!({}), &[]);
    let status =
        send_with(&channel, RetryOptions::builder().maximum_attempts(3)).await.unwrap_err();
    assert_eq!((status.code(), server.attempts()), (Code::Internal, 0));
    assert!(status.message().contains("`initial_interval` is required"), "{status}");
}
