//! The layer and grpcio make the same attempts. `.ci/with-grpcio` provides grpcio.

use std::process::Command;

use serde_json::{Value, json};
use tonic::Code::{self, Aborted, Cancelled, Internal, NotFound, Unavailable};
use tonic::Request;
use tonic::transport::Endpoint;

use crate::client::{DOWN, SERVICE, config, layer, messages, policy, retrying, stream, with};
use crate::server::Step::{
    Disconnect, Fail, GoAway, Hang, Headers, Http, Message, Pushback, Refuse, Reply, Slow, Stall,
};
use crate::server::{Server, Step};
use crate::support::secs;

/// The same as in `grpcio_client.py`.
const BUFFER_LIMIT: usize = 65536;

#[derive(Clone, Copy, serde::Serialize)]
struct Call {
    timeout: Option<u64>,
    count: u8,
    size: usize,
}

const UNARY: Call = Call { timeout: None, count: 1, size: 100 };

struct Case {
    name: &'static str,
    config: Value,
    script: Vec<Step>,
    calls: Vec<Call>,
    /// The waits in milliseconds, where they are the point.
    waits: &'static [u128],
}

fn case(name: &'static str, config: Value, script: &[Step]) -> Case {
    Case { name, config, script: script.into(), calls: vec![UNARY], waits: &[] }
}

impl Case {
    fn calls(self, calls: &[Call]) -> Self {
        Self { calls: calls.into(), ..self }
    }

    fn waits(self, waits: &'static [u128]) -> Self {
        Self { waits, ..self }
    }
}

fn cases() -> Vec<Case> {
    let usual = || config(json!({}));
    let listing = |codes| retrying(json!({ "retryableStatusCodes": codes }));
    // grpcio ends a config's timeout between one and two seconds early.
    let timed = || config(json!({ "timeout": "4s" }));
    let throttled =
        || with(usual(), json!({ "retryThrottling": { "maxTokens": 6, "tokenRatio": 0.5 } }));
    let slow =
        |changes| retrying(with(json!({ "initialBackoff": "0.5s", "maxBackoff": "9s" }), changes));
    let beside_service = |name| {
        let entry = json!({ "name": [name], "retryPolicy": policy(json!({ "maxAttempts": 2 })) });
        json!({ "methodConfig": [usual()["methodConfig"][0], entry] })
    };
    let recovery = [&[DOWN; 4][..], &[Reply; 5], &[DOWN; 9]].concat();
    vec![
        case("a success", usual(), &[]),
        case("two failures", usual(), &[DOWN; 2]),
        case("the attempt limit", usual(), &[DOWN; 9]),
        case("the cap of five", retrying(json!({ "maxAttempts": 9 })), &[DOWN; 9]),
        case("an unlisted code", usual(), &[DOWN, Fail(Internal)]),
        case(
            "other codes",
            listing(json!(["NOT_FOUND", "ABORTED"])),
            &[Fail(NotFound), Fail(Aborted), DOWN],
        ),
        case("a listed CANCELLED", listing(json!(["CANCELLED"])), &[Fail(Cancelled)]),
        case("no config", json!({}), &[DOWN]),
        case("another service", config(json!({ "name": [{ "service": "a.B" }] })), &[DOWN]),
        case("the default entry", config(json!({ "name": [{}] })), &[DOWN]),
        case("service over default", beside_service(json!({})), &[DOWN; 9]),
        case(
            "method over service",
            beside_service(json!({ "service": SERVICE, "method": "Check" })),
            &[DOWN; 9],
        ),
        case("unknown keys", retrying(json!({ "future": 1 })), &[DOWN]),
        case("after headers", usual(), &[DOWN, Headers(Unavailable)]),
        case("after a message", usual(), &[Message(Unavailable)]),
        case("backoff", slow(json!({ "backoffMultiplier": 3, "maxBackoff": "2.5s" })), &[DOWN; 3])
            .waits(&[500, 1500, 2500]),
        case(
            "short pushback",
            slow(json!({ "initialBackoff": "5s" })),
            &[Pushback(Unavailable, "10")],
        )
        .waits(&[10]),
        case(
            "pushback resets the backoff",
            slow(json!({ "backoffMultiplier": 4 })),
            &[DOWN, Pushback(Unavailable, "1000"), DOWN],
        )
        .waits(&[500, 1000, 500]),
        case("negative pushback", usual(), &[Pushback(Unavailable, "-1")]),
        // grpcio turns the code into `INTERNAL`, so that is the one to send.
        case("unreadable pushback", listing(json!(["INTERNAL"])), &[Pushback(Internal, "soon")]),
        case("pushback on an unlisted code", usual(), &[Pushback(Internal, "1")]),
        case("pushback at the limit", usual(), &[Pushback(Unavailable, "1"); 9]),
        case("throttling", throttled(), &recovery).calls(&[UNARY; 9]),
        case(
            "throttling skips unlisted codes",
            throttled(),
            &[Fail(NotFound), Fail(NotFound), DOWN, DOWN, DOWN],
        )
        .calls(&[UNARY; 3]),
        case("throttling counts trailers", throttled(), &[Message(Unavailable), DOWN, DOWN, DOWN])
            .calls(&[UNARY; 2]),
        case("the config's timeout", timed(), &[Slow(200, Unavailable), Hang]),
        case("a timeout in the response", timed(), &[DOWN, Stall]),
        case("the caller's timeout", usual(), &[DOWN, Hang])
            .calls(&[Call { timeout: Some(2), ..UNARY }]),
        case("a gateway's 503", usual(), &[Http(503)]),
        case("a gateway's 404", usual(), &[Http(404)]),
        case("a lost connection", usual(), &[Disconnect]),
        case("a GOAWAY after the request", usual(), &[GoAway]),
        case("a refused retry", usual(), &[DOWN, Refuse]),
        case("a client stream", usual(), &[DOWN; 2]).calls(&[Call { count: 9, ..UNARY }]),
        case("a message past the buffer", usual(), &[DOWN])
            .calls(&[Call { size: 99_000, ..UNARY }]),
        case("a stream past the buffer", usual(), &[DOWN]).calls(&[Call {
            count: 9,
            size: 9000,
            ..UNARY
        }]),
    ]
}

async fn with_layer(address: &str, case: &Case) -> Vec<Code> {
    let endpoint = Endpoint::from_shared(format!("http://{address}")).unwrap();
    let layer = layer(&case.config).buffer_limit(BUFFER_LIMIT);
    let (channel, mut codes) = (layer.layer(endpoint.connect().await.unwrap()), Vec::new());
    for call in &case.calls {
        let mut request = Request::new(messages(call.count, call.size));
        call.timeout.inspect(|&timeout| request.set_timeout(secs(timeout)));
        codes.push(stream(&channel, request).await);
    }
    codes
}

async fn with_grpcio(address: &str, case: &Case) -> Vec<Code> {
    let mut python = Command::new("python3");
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/grpc/grpcio_client.py"));
    python.args([address, &case.config.to_string(), &json!(case.calls).to_string()]);
    let output = tokio::task::spawn_blocking(move || python.output()).await.unwrap().unwrap();
    assert!(output.status.success(), "{}: {}", case.name, String::from_utf8_lossy(&output.stderr));
    let codes: Vec<i32> = serde_json::from_slice(&output.stdout).unwrap();
    codes.into_iter().map(Code::from).collect()
}

/// Each attempt's count of earlier ones, and its body. Checks the waits,
/// which a busy machine can only lengthen.
fn attempts(server: &Server, case: &Case) -> Vec<(Option<String>, Vec<u8>)> {
    for (gap, wait) in server.gaps().into_iter().zip(case.waits) {
        let allowed = wait * 4 / 5 - 2..wait * 6 / 5 + 900;
        assert!(allowed.contains(&gap), "{}: {:?}", case.name, server.gaps());
    }
    let seen = server.seen().into_iter();
    seen.map(|it| (it.header("grpc-previous-rpc-attempts"), it.body)).collect()
}

#[tokio::test]
#[ignore = "needs grpcio: run it through .ci/with-grpcio"]
async fn the_layer_and_grpcio_make_the_same_attempts() {
    let server = Server::new(&[]);
    let (address, mut different) = (server.listen().await, Vec::new());
    for case in cases() {
        server.play(&case.script);
        let ours = (with_layer(&address, &case).await, attempts(&server, &case));
        let our_counts = server.headers("grpc-previous-rpc-attempts");
        server.play(&case.script);
        let theirs = (with_grpcio(&address, &case).await, attempts(&server, &case));
        println!("{}: {our_counts:?} {:?}", case.name, ours.0);
        if ours != theirs {
            println!(
                "  but grpcio: {:?} {:?}",
                server.headers("grpc-previous-rpc-attempts"),
                theirs.0
            );
            different.push(case.name);
        }
    }
    assert_eq!(different, [""; 0]);
}

/// The differences that the manual lists.
#[tokio::test]
#[ignore = "needs grpcio: run it through .ci/with-grpcio"]
async fn the_layer_and_grpcio_differ_where_the_manual_says() {
    const COUNT: &str = "grpc-previous-rpc-attempts";
    let server = Server::new(&[]);
    let address = server.listen().await;
    for (step, ours, theirs) in [
        (Refuse, (Code::Ok, "- -"), (Code::Ok, "- 1")),
        (Pushback(Unavailable, "9000"), (Unavailable, "-"), (Code::DeadlineExceeded, "-")),
        (Pushback(Unavailable, "soon"), (Unavailable, "-"), (Internal, "-")),
    ] {
        let case = case("a difference", config(json!({ "timeout": "3s" })), &[step]);
        server.play(&case.script);
        assert_eq!((with_layer(&address, &case).await[0], &*server.headers(COUNT).join(" ")), ours);
        assert_ne!(server.headers("grpc-timeout")[0], "-");
        server.play(&case.script);
        assert_eq!(
            (with_grpcio(&address, &case).await[0], &*server.headers(COUNT).join(" ")),
            theirs
        );
        assert_eq!(server.headers("grpc-timeout")[0], "-");
    }
}
