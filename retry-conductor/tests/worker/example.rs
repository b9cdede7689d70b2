//! Runs `examples/worker.rs` in a process of its own.

#![cfg(unix)]

#[path = "../../examples/worker.rs"]
mod program;

use std::process::Command;
use std::time::Duration;

use method_retry_conductor_test_server::{Fault, NewTask, Route, Status};
use serde_json::json;
use tokio::process::Child;

use crate::auth::{KEY, orkes};
use crate::child;

#[test]
#[ignore = "the entry point of the other tests' child process"]
fn child() {
    program::main().unwrap();
}

fn start(url: &str) -> Child {
    let variables = [
        ("CONDUCTOR_SERVER_URL", url),
        ("CONDUCTOR_AUTH_KEY", KEY.0),
        ("CONDUCTOR_AUTH_SECRET", KEY.1),
    ];
    child::start("example::child", variables)
}

/// Sends the signal, if any, and gives all that the child printed before it exited with 0.
async fn end(child: Child, signal: Option<&str>) -> String {
    if let Some(signal) = signal {
        let kill = format!("kill -{signal} {}", child.id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
    child::output(child).await
}

#[tokio::test]
async fn without_a_url_it_runs_a_few_tasks_and_exits() {
    let printed = end(start(""), None).await;
    assert!(
        printed.contains(r#"Completed {"number":3}"#) && printed.contains("delivered: 3"),
        "{printed}"
    );
}

#[tokio::test]
async fn it_drains_on_a_signal() {
    for signal in ["TERM", "INT"] {
        let server = orkes(u64::MAX).await;
        server.fail_next(Route::Poll, [Fault::DelayReply(Duration::from_millis(500))]);
        let id = server.schedule(NewTask::new("echo", &json!({ "n": 1 })));
        let child = start(&server.url());
        server.until(|server| server.progress().scheduled == 0).await;
        end(child, Some(signal)).await;
        assert_eq!(
            (server.task(&id).status, server.task(&id).output()),
            (Status::Completed, json!({ "n": 1 }))
        );
    }
}

#[tokio::test]
async fn its_log_holds_no_payload_credential_or_signed_url() {
    let server = orkes(3).await;
    let quoting = |status| Fault::reply(status, r#"{"message":"cannot read hunter2"}"#);
    server.fail_next(Route::Token, [quoting(500)]);
    server.fail_next(Route::Poll, [quoting(200)]);
    server.fail_next(Route::Download, [Fault::DropRequest, Fault::reply(200, r#""hunter2""#)]);
    server.fail_always(Route::Update, quoting(400));
    let task = || NewTask::new("echo", &json!({ "password": "hunter2" }));
    server.schedule(task().field("taskId", json!("one\nforged line")));
    server.schedule(task().field("seq", json!("hunter2")));
    server.schedule(task().field("externalInputPayloadStoragePath", json!("input.json")));
    let child = start(&server.url());
    server.until(|server| server.exchanges(Route::Update).len() == 3).await;

    let printed = end(child, Some("TERM")).await;
    assert_eq!(printed.matches("could not deliver a result").count(), 3, "{printed}");
    for secret in ["hunter2", KEY.1, "bearer-of-secrets", "presigned", "\nforged"] {
        assert!(!printed.contains(secret), "{secret} in {printed}");
    }
}
