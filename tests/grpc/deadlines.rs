//! The config's timeout, the caller's and a scope's.

use method_retry::RetryScope;
use serde_json::json;
use tokio::time::{Instant, sleep};
use tonic::Code;
use tonic_health::pb::health_client::HealthClient;

use crate::client::{DOWN, check, code, config, policy, request, send, start};
use crate::server::Step::{Hang, Pushback, Slow, Stall};
use crate::server::{Server, Step};
use crate::support::{ms, secs};

#[derive(Clone, Copy, Debug)]
enum SetBy {
    Config,
    Caller,
    Scope,
}

const ALL: [SetBy; 3] = [SetBy::Config, SetBy::Caller, SetBy::Scope];

/// One of the three allows a second, and the others a minute.
async fn within_a_second(set_by: SetBy, script: &[Step]) -> (Server, Code) {
    let mut limits = [60; 3];
    limits[set_by as usize] = 1;
    let (server, channel) = start(&config(json!({ "timeout": format!("{}s", limits[0]) })), script);
    let mut request = request();
    request.set_timeout(secs(limits[1]));
    let scope = RetryScope::new().deadline(Instant::now() + secs(limits[2]));
    (server, code(scope.run(send(&channel, request)).await))
}

#[tokio::test(start_paused = true)]
async fn each_attempt_passes_on_the_time_left() {
    for set_by in ALL {
        let (server, code) =
            within_a_second(set_by, &[Pushback(Code::Unavailable, "300"); 2]).await;
        assert_eq!(code, Code::Ok);
        assert_eq!(server.headers("grpc-timeout"), ["1000m", "700m", "400m"], "{set_by:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_deadline_ends_an_attempt_or_a_response() {
    for set_by in ALL {
        for last in [Hang, Stall, Slow(5000, Code::Unavailable)] {
            let (server, code) = within_a_second(set_by, &[DOWN, last]).await;
            let outcome = (code, server.attempts(), server.elapsed());
            assert_eq!(outcome, (Code::DeadlineExceeded, 2, 1000), "{set_by:?} {last:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_wait_past_the_deadline_returns_the_last_status_at_once() {
    for set_by in ALL {
        let (server, code) = within_a_second(set_by, &[Pushback(Code::Unavailable, "1000")]).await;
        assert_eq!((code, server.attempts(), server.elapsed()), (Code::Unavailable, 1, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn the_header_fits_any_timeout() {
    for (timeout, header) in
        [("0s", "-"), ("0.0015s", "2m"), ("200000s", "200000S"), ("315576000000s", "52560000M")]
    {
        let (server, channel) =
            start(&config(json!({ "retryPolicy": null, "timeout": timeout })), &[]);
        assert_eq!(check(&channel).await, Code::Ok);
        assert_eq!(server.headers("grpc-timeout"), [header]);
    }
}

#[tokio::test(start_paused = true)]
async fn without_max_attempts_only_the_timeout_limits_a_call() {
    let policy = policy(json!({ "maxAttempts": null }));
    let script = [Pushback(Code::Unavailable, "100"); 20];
    let (server, channel) =
        start(&config(json!({ "retryPolicy": policy, "timeout": "1s" })), &script);
    assert_eq!((check(&channel).await, server.attempts()), (Code::Unavailable, 10));
}

#[tokio::test(start_paused = true)]
async fn a_response_that_came_in_time_can_be_read_later() {
    let (_server, channel) = start(&config(json!({ "timeout": "1s" })), &[]);
    let mut stream = HealthClient::new(channel).watch(request()).await.unwrap().into_inner();
    sleep(secs(5)).await;
    assert!(stream.message().await.unwrap().is_some());
    assert!(stream.message().await.unwrap().is_none());
}

#[tokio::test(start_paused = true)]
async fn a_scope_stops_a_wait_with_the_last_status() {
    let (server, channel) = start(&config(json!({})), &[DOWN]);
    let code = RetryScope::new().stop_on(sleep(ms(10))).run(check(&channel)).await;
    assert_eq!((code, server.attempts(), server.elapsed()), (Code::Unavailable, 1, 10));
}
