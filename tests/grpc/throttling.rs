//! `retryThrottling`.

use serde_json::{Value, json};
use tonic::Code;

use crate::client::{DOWN, Retrying, check, config, layer, start, with};
use crate::server::Step::{Fail, Headers, Pushback, Reply};
use crate::server::{Server, Step};

fn throttled() -> Value {
    with(config(json!({})), json!({ "retryThrottling": { "maxTokens": 6, "tokenRatio": 0.5 } }))
}

/// The attempts of a call in an outage, after one call for each of the steps `before`.
async fn attempts_after(server: &Server, channel: &Retrying, before: &[Step]) -> usize {
    for &step in before {
        server.play(&[step]);
        check(channel).await;
    }
    server.play(&[DOWN; 9]);
    assert_eq!(check(channel).await, Code::Unavailable);
    server.attempts()
}

#[tokio::test(start_paused = true)]
async fn retries_stop_at_half_the_tokens_and_return_with_successes() {
    let (server, channel) = start(&throttled(), &[]);
    assert_eq!(attempts_after(&server, &channel, &[Reply; 9]).await, 3);
    assert_eq!(attempts_after(&server, &channel, &[Reply; 2]).await, 1);
    assert_eq!(attempts_after(&server, &channel, &[Reply; 3]).await, 2);
}

#[tokio::test(start_paused = true)]
async fn only_listed_codes_and_forbidding_pushback_cost_a_token() {
    for (step, attempts) in [
        (Fail(Code::NotFound), 3),
        (Headers(Code::NotFound), 3),
        (Headers(Code::Unavailable), 2),
        (Pushback(Code::NotFound, "-1"), 2),
        (Pushback(Code::Unavailable, "-1"), 2),
    ] {
        let (server, channel) = start(&throttled(), &[]);
        assert_eq!(attempts_after(&server, &channel, &[step]).await, attempts, "{step:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn each_channel_has_its_own_tokens() {
    let (server, layer) = (Server::new(&[]), layer(&throttled()));
    for _ in 0..2 {
        assert_eq!(attempts_after(&server, &layer.layer(server.channel()), &[]).await, 3);
    }
}
