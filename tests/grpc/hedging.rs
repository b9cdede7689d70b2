//! `hedgingPolicy`.

use method_retry::{RetryBudget, RetryOptions, RetryOptionsBuilder, RetryScope};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};
use tonic::Code::{self, DeadlineExceeded, NotFound, Unavailable};
use tonic::codegen::tokio_stream::StreamExt;
use tower::{ServiceExt, service_fn};

use crate::client::{
    DOWN, check, code, config, layer, messages, request, send, start, upload, with,
};
use crate::server::Step::{Early, Fail, Hang, Headers, Pushback, Refuse, Reply, Slow};
use crate::server::{Server, Step};
use crate::support::{Flaky, every, ms};

/// Four copies 100 ms apart within a second, of which `UNAVAILABLE` is not fatal, and `changes`.
fn hedging(changes: Value) -> Value {
    let policy =
        json!({ "maxAttempts": 4, "hedgingDelay": "0.1s", "nonFatalStatusCodes": ["UNAVAILABLE"] });
    config(json!({ "retryPolicy": null, "timeout": "1s", "hedgingPolicy": with(policy, changes) }))
}

fn starts(server: &Server) -> Vec<u128> {
    server.seen().iter().map(|seen| seen.at.as_millis()).collect()
}

/// The status, when it came, and when each copy was sent.
async fn outcome(config: &Value, script: &[Step]) -> (Code, u128, Vec<u128>) {
    let (server, channel) = start(config, script);
    (check(&channel).await, server.elapsed(), starts(&server))
}

async fn run(script: &[Step]) -> (Code, u128, Vec<u128>) {
    outcome(&hedging(json!({})), script).await
}

#[tokio::test(start_paused = true)]
async fn a_copy_follows_each_delay_until_one_answers() {
    assert_eq!(run(&[Reply]).await, (Code::Ok, 0, vec![0]));
    assert_eq!(run(&[Hang, Hang, Reply]).await, (Code::Ok, 200, vec![0, 100, 200]));
    assert_eq!(run(&[Hang; 9]).await, (DeadlineExceeded, 1000, vec![0, 100, 200, 300]));
}

#[tokio::test(start_paused = true)]
async fn with_no_delay_all_copies_go_at_once_and_five_at_most() {
    let config = hedging(json!({ "hedgingDelay": null, "maxAttempts": 9 }));
    assert_eq!(outcome(&config, &[Hang; 9]).await, (DeadlineExceeded, 1000, vec![0; 5]));
}

#[tokio::test(start_paused = true)]
async fn each_copy_has_the_request_its_number_and_the_time_left() {
    let (server, channel) = start(&hedging(json!({})), &[Hang, Hang]);
    let response = send(&channel, request()).await.unwrap();
    assert_eq!(response.metadata().get("grpc-previous-rpc-attempts").unwrap(), "2");
    assert_eq!(server.headers("grpc-previous-rpc-attempts"), ["-", "1", "2"]);
    assert_eq!(server.headers("grpc-timeout"), ["1000m", "900m", "800m"]);
    assert!(server.seen().iter().all(|seen| seen.body.ends_with(b"orders")));
}

#[tokio::test(start_paused = true)]
async fn a_non_fatal_status_brings_the_next_copy_forward() {
    let script = [Slow(30, Unavailable), Hang, Reply];
    assert_eq!(run(&script).await, (Code::Ok, 130, vec![0, 30, 130]));
    assert_eq!(run(&[DOWN; 9]).await, (Unavailable, 0, vec![0; 4]));
    let script = [Slow(500, Unavailable), DOWN, DOWN, DOWN];
    assert_eq!(run(&script).await, (Unavailable, 500, vec![0, 100, 100, 100]));
}

#[tokio::test(start_paused = true)]
async fn a_fatal_status_or_headers_end_every_copy() {
    assert_eq!(run(&[Hang, Fail(NotFound)]).await, (NotFound, 100, vec![0, 100]));
    assert_eq!(run(&[Hang, Fail(Code::Internal)]).await, (Code::Internal, 100, vec![0, 100]));
    assert_eq!(run(&[Hang, Headers(Unavailable)]).await, (Unavailable, 100, vec![0, 100]));
    let all_fatal = hedging(json!({ "nonFatalStatusCodes": null }));
    assert_eq!(outcome(&all_fatal, &[Hang, DOWN]).await, (Unavailable, 100, vec![0, 100]));
}

#[tokio::test(start_paused = true)]
async fn pushback_moves_or_stops_the_next_copies() {
    let pushback = |wait| Pushback(Unavailable, wait);
    assert_eq!(run(&[pushback("250"), Hang]).await, (Code::Ok, 350, vec![0, 250, 350]));
    assert_eq!(run(&[Hang, pushback("20")]).await, (Code::Ok, 120, vec![0, 100, 120]));
    let overlapping = [Slow(150, Unavailable), pushback("300")];
    assert_eq!(run(&overlapping).await, (Code::Ok, 400, vec![0, 100, 400]));
    for stop in ["-1", "soon", "1000"] {
        assert_eq!(run(&[pushback(stop)]).await, (Unavailable, 0, vec![0]), "{stop}");
    }
    assert_eq!(run(&[Slow(500, NotFound), pushback("-1")]).await, (NotFound, 500, vec![0, 100]));
}

#[tokio::test(start_paused = true)]
async fn a_refused_stream_is_sent_again_uncounted() {
    let config = hedging(json!({ "maxAttempts": 2, "nonFatalStatusCodes": null }));
    assert_eq!(outcome(&config, &[Hang, Refuse]).await, (Code::Ok, 100, vec![0, 100, 100]));
}

#[tokio::test(start_paused = true)]
async fn throttling_counts_each_failure_once_and_holds_copies_back() {
    let throttling = json!({ "retryThrottling": { "maxTokens": 6, "tokenRatio": 1 } });
    let config = with(hedging(json!({})), throttling);
    let forbidden = |code| Pushback(code, "-1");
    for (before, copies) in [
        (&[Reply][..], 3),
        (&[Fail(NotFound)], 3),
        (&[forbidden(NotFound)], 2),
        (&[forbidden(Unavailable)], 2),
        (&[Pushback(Unavailable, "5000")], 2),
        (&[DOWN, Fail(NotFound)], 2),
        (&[Slow(200, NotFound), forbidden(Unavailable)], 2),
    ] {
        let (server, channel) = start(&config, before);
        check(&channel).await;
        server.play(&[DOWN; 9]);
        assert_eq!((check(&channel).await, server.attempts()), (Unavailable, copies), "{before:?}");

        server.play(&[Slow(500, NotFound)]);
        assert_eq!((check(&channel).await, server.attempts()), (NotFound, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn a_scope_limits_the_copies() {
    let scopes: [(fn() -> RetryScope, _, _); 5] = [
        (|| RetryScope::new().maximum_attempts(2), Hang, (DeadlineExceeded, 1000, 2)),
        (|| RetryScope::new().deadline(Instant::now() + ms(150)), Hang, (DeadlineExceeded, 150, 2)),
        (|| RetryScope::new().stop_on(sleep(ms(150))), Hang, (DeadlineExceeded, 1000, 2)),
        (
            || RetryScope::new().stop_on(sleep(ms(5))),
            Pushback(Unavailable, "90"),
            (Unavailable, 5, 1),
        ),
        (|| RetryScope::new().skip_waits(), Pushback(Unavailable, "90"), (Unavailable, 0, 4)),
    ];
    for (scope, step, expected) in scopes {
        let (server, channel) = start(&hedging(json!({})), &[step; 9]);
        let code = scope().run(check(&channel)).await;
        assert_eq!((code, server.elapsed(), server.attempts()), expected);
    }
}

async fn starts_with(options: RetryOptionsBuilder) -> Vec<u128> {
    let (server, channel) = start(&hedging(json!({})), &[Slow(250, Unavailable); 9]);
    let mut request = request();
    request.extensions_mut().insert(options.build());
    assert_eq!(code(send(&channel, request).await), Unavailable);
    starts(&server)
}

#[tokio::test(start_paused = true)]
async fn a_request_can_limit_the_copies_or_ask_for_retries_instead() {
    assert_eq!(starts_with(RetryOptions::builder().maximum_attempts(1)).await, [0]);
    assert_eq!(starts_with(RetryOptions::builder().expiration(ms(150))).await, [0, 100]);
    assert_eq!(starts_with(every(10).maximum_attempts(2)).await, [0, 260]);
}

#[tokio::test(start_paused = true)]
async fn a_shut_breaker_sends_no_copy() {
    let (budget, down) = (RetryBudget::default().with_breaker(), Flaky::always());
    let options = every(1).maximum_attempts(1).budget(budget.clone()).build();
    let outage = async {
        sleep(ms(150)).await;
        while !budget.is_shut() {
            method_retry::retry(&options, || down.call()).await.unwrap_err();
        }
    };
    let call = starts_with(RetryOptions::builder().budget(budget.clone()));
    assert_eq!(tokio::join!(call, outage).0, [0, 100]);
}

#[tokio::test(start_paused = true)]
async fn a_stream_reaches_every_copy_until_it_outgrows_the_buffer() {
    for (limit, script, expected) in [
        (10_000, &[Hang, Early(Unavailable), Reply][..], (Code::Ok, 3)),
        (200, &[Slow(200, NotFound)], (NotFound, 1)),
        (500, &[Hang, Reply], (Code::Ok, 2)),
    ] {
        let server = Server::new(script);
        let channel = layer(&hedging(json!({}))).buffer_limit(limit).layer(server.channel());
        let slow = messages(9, 100).then(|message| async {
            sleep(ms(21)).await;
            message
        });
        assert_eq!((upload(&channel, slow).await, server.attempts()), expected, "{limit}");
        assert_eq!(server.seen().last().unwrap().body.len(), 9 * 107);
    }
}

#[tokio::test(start_paused = true)]
async fn a_copy_that_falls_out_of_the_buffer_does_not_end_the_call() {
    let server = Server::new(&[Slow(50, NotFound)]);
    let layer = layer(&hedging(json!({ "nonFatalStatusCodes": null }))).buffer_limit(500);
    // The second copy reads nothing until the first has read it all.
    let inner = server.channel();
    let channel = layer.layer(service_fn(move |request: http::Request<_>| {
        let inner = inner.clone();
        async move {
            if request.headers().contains_key("grpc-previous-rpc-attempts") {
                sleep(ms(100)).await;
            }
            inner.oneshot(request).await
        }
    }));
    let slow = messages(9, 100).then(|message| async {
        sleep(ms(21)).await;
        message
    });
    let mut client = tonic::client::Grpc::new(channel);
    client.ready().await.unwrap();
    let path = format!("/{}/Check", crate::client::SERVICE).parse().unwrap();
    let codec = tonic_prost::ProstCodec::<_, ()>::default();
    let result = client.client_streaming(tonic::Request::new(slow), path, codec).await;
    assert_eq!(code(result), NotFound);
}
