//! Settings from the environment, which only a child process can be given.

use std::ffi::OsStr;
use std::time::Duration;

use method_retry_conductor::{Client, Runner, TaskError, TaskResult, WorkerOptions, create};
use method_retry_conductor_test_server::{Fault, NewTask, Route, TestProxy, TestServer};
use serde_json::json;
use tokio::process::Child;

use crate::auth::{KEY, orkes};
use crate::child;
use crate::harness::*;
use crate::tls::mutual_tls;

const TASK_TYPE: &str = "resize-Photo.v2";
const URL: &str = "CONDUCTOR_SERVER_URL";

#[tokio::test]
#[ignore = "the entry point of the other tests' child process"]
async fn program() {
    let run = async {
        let client =
            std::env::var("URL_IN_CODE").map_or_else(|_| Client::from_env(), Client::new)?;
        let worker = create(TASK_TYPE, |task| async move {
            let millis = task.input_data.get("millis").and_then(serde_json::Value::as_u64);
            tokio::time::sleep(Duration::from_millis(millis.unwrap_or(0))).await;
            Ok::<_, TaskError>(TaskResult::completed(()))
        });
        let runner = Runner::new(client)
            .worker_with(worker.with_identity("code"), WorkerOptions::new().concurrency(3));
        runner.run(child::input_closed()).await
    };
    match run.await {
        Ok(summary) => println!("{summary:?}"),
        Err(error) => println!("{error}"),
    }
}

/// The URL is the server's, unless the variables have another.
fn start(server: &TestServer, variables: &[(&str, impl AsRef<OsStr>)]) -> Child {
    let url = server.url();
    let variables = variables.iter().map(|(name, value)| (*name, value.as_ref()));
    child::start("environment::program", [(URL, url.as_ref())].into_iter().chain(variables))
}

/// Runs the program until the condition holds.
async fn run(server: &TestServer, variables: &[(&str, &str)], done: impl Fn(&TestServer) -> bool) {
    let mut child = start(server, variables);
    // `wait` would close it.
    let input = child.stdin.take();
    tokio::select! {
        () = server.until(done) => {}
        _ = child.wait() => {}
    }
    drop(input);
    let printed = child::output(child).await;
    assert!(printed.contains("Summary"), "{printed}");
}

fn polls(count: usize) -> impl Fn(&TestServer) -> bool {
    move |server| server.exchanges(Route::Poll).len() >= count
}

async fn first_query(variables: &[(&str, &str)]) -> String {
    let server = server().await;
    run(&server, variables, polls(1)).await;
    server.exchanges(Route::Poll)[0].target.split_once('?').unwrap().1.to_owned()
}

#[tokio::test]
async fn the_url_and_the_key_are_read_as_people_type_them() {
    let shapes: [fn(&str) -> String; 5] = [
        str::to_owned,
        |url| format!(" {url}/ \r\n"),
        |url| format!("\"{url}\""),
        |url| url.replace("http", "HTTP"),
        |url| url.replace("/api", "/"),
    ];
    for (shape, prefix) in
        shapes.into_iter().zip(["CONDUCTOR_AUTH", "CONDUCTOR_SERVER_AUTH"].iter().cycle())
    {
        let server = orkes(u64::MAX).await;
        server.schedule(NewTask::new(TASK_TYPE, &json!({})));
        let variables = [
            (URL, &*shape(&server.url())),
            (&format!("{prefix}_KEY"), &format!("{}\n", KEY.0)),
            (&format!("{prefix}_SECRET"), &format!(" '{}'", KEY.1)),
        ];
        run(&server, &variables, |server| server.progress().finished == 1).await;
    }
}

#[tokio::test]
async fn each_sdks_spelling_of_a_worker_setting_is_read() {
    for name in [
        "CONDUCTOR_WORKER_RESIZE_PHOTO_V2_THREAD_COUNT",
        "CONDUCTOR_WORKER_RESIZE-PHOTO.V2_CONCURRENCY",
        "conductor.worker.resize-Photo.v2.thread_count",
        "conductor_worker_resize-Photo.v2_thread_count",
        "CONDUCTOR_WORKER_ALL_THREAD_COUNT",
        "conductor.worker.all.concurrency",
        "CONDUCTOR_WORKER_THREAD_COUNT",
    ] {
        assert_eq!(
            first_query(&[(name, " 7 ")]).await,
            "workerid=code&count=7&timeout=100",
            "{name}"
        );
    }
}

#[tokio::test]
async fn a_workers_own_variable_wins_and_a_blank_one_is_unset() {
    let query = first_query(&[
        ("CONDUCTOR_WORKER_ALL_DOMAIN", "green"),
        ("conductor.worker.resize-Photo.v2.domain", "Blue "),
        ("CONDUCTOR_WORKER_ALL_WORKER_ID", "box-3"),
        ("CONDUCTOR_WORKER_RESIZE_PHOTO_V2_WORKER_ID", " "),
        ("CONDUCTOR_WORKER_ALL_THREAD_COUNT", ""),
        ("CONDUCTOR_WORKER_OTHER_THREAD_COUNT", "not ours"),
        ("CONDUCTOR_WORKER_ALL_POLL_TIMEOUT", "29.0"),
        ("CONDUCTOR_WORKER_ALL_PAUSED", "False"),
        ("CONDUCTOR_AUTH_KEY", ""),
        ("CONDUCTOR_TLS_INSECURE", "no"),
    ]);
    assert_eq!(query.await, "workerid=box-3&count=3&timeout=29&domain=Blue");
}

#[tokio::test]
async fn the_polling_interval_is_in_milliseconds() {
    let server = server().await;
    run(&server, &[("CONDUCTOR_WORKER_ALL_POLL_INTERVAL_MILLIS", "1500")], polls(2)).await;
    let polls = server.exchanges(Route::Poll);
    assert!(polls[1].received - polls[0].received >= Duration::from_millis(1500));
}

#[tokio::test]
async fn a_worker_can_be_paused() {
    let server = server().await;
    let child = start(&server, &[("CONDUCTOR_WORKER_ALL_PAUSED", " YES")]);
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert!(child::output(child).await.contains("Summary"));
    assert_eq!(server.connections(), 0);
}

#[tokio::test]
async fn lease_extension_can_be_turned_off() {
    let server = server().await;
    server.schedule(with_brief_lease(NewTask::new(TASK_TYPE, &json!({ "millis": 800 }))));
    let variables = [("CONDUCTOR_WORKER_ALL_LEASE_EXTEND_ENABLED", "off")];
    run(&server, &variables, |server| server.progress().finished == 1).await;
    assert!(server.exchanges(Route::Lease).is_empty());
}

#[tokio::test]
async fn the_timeout_and_the_token_lifetime_apply() {
    let server = orkes(u64::MAX).await;
    server.fail_next(Route::Poll, [Fault::DelayReply(Duration::from_secs(20))]);
    let variables = [
        ("CONDUCTOR_AUTH_KEY", KEY.0),
        ("CONDUCTOR_AUTH_SECRET", KEY.1),
        ("CONDUCTOR_TIMEOUT_SECS", "1"),
        ("CONDUCTOR_REFRESH_TOKEN_INTERVAL", "500"),
    ];
    server.schedule(NewTask::new(TASK_TYPE, &json!({})));
    run(&server, &variables, polls(2)).await;
    let polls = server.exchanges(Route::Poll);
    assert_ne!(polls[0].token, polls[1].token);
    assert!(server.exchanges(Route::Update).is_empty(), "the first poll was cut");
}

#[tokio::test]
async fn certificates_are_read_from_their_files() {
    let (server, folder) = (mutual_tls().await, tempfile::tempdir().unwrap());
    let save = |name, pem: &str| {
        let path = folder.path().join(name);
        std::fs::write(&path, pem).unwrap();
        path.to_str().unwrap().to_owned()
    };
    let identity = server.client_identity().unwrap();
    let variables = [
        ("CONDUCTOR_TLS_CA_PATH", &*save("ca.pem", server.certificate().unwrap())),
        ("CONDUCTOR_TLS_CERT_PATH", &save("worker.pem", &identity.certificate)),
        ("CONDUCTOR_TLS_KEY_PATH", &save("worker.key", &identity.key)),
    ];
    run(&server, &variables, polls(1)).await;
}

#[tokio::test]
async fn proxy_variables_are_followed() {
    for (name, no_proxy, is_used) in [
        ("CONDUCTOR_PROXY_URL", "", true),
        ("HTTP_PROXY", "example.com", true),
        ("all_proxy", "", true),
        ("HTTPS_PROXY", "", false),
        ("http_proxy", "example.com, 127.0.0.1", false),
    ] {
        let server = server().await;
        let proxy = TestProxy::start(&server).await;
        run(&server, &[(name, &proxy.address().to_string()), ("NO_PROXY", no_proxy)], polls(1))
            .await;
        assert_eq!(!proxy.heads().is_empty(), is_used, "{name}");
    }
}

#[tokio::test]
async fn a_client_made_in_code_reads_no_variable() {
    let server = server().await;
    let proxy = TestProxy::start(&server).await;
    let variables = [
        ("URL_IN_CODE", &*server.url()),
        ("HTTP_PROXY", &format!("http://{}", proxy.address())),
        ("CONDUCTOR_WORKER_ALL_PAUSED", "true"),
    ];
    run(&server, &variables, polls(1)).await;
    assert!(proxy.heads().is_empty());
}

#[tokio::test]
async fn a_bad_value_names_its_variable_and_is_not_quoted() {
    let server = server().await;
    let not_pem = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    for (name, value, problem) in [
        (URL, " ", "it is not set"),
        (URL, "hunter2", "write it like"),
        (URL, &server.url().replace("//", "//me:hunter2@"), "it must not hold a user"),
        (URL, &(server.url() + "?key=hunter2"), "it must not have a query"),
        ("CONDUCTOR_TIMEOUT_SECS", "30s", "write a number of seconds"),
        ("CONDUCTOR_REQUEST_TIMEOUT_MS", "30", "it must be more than 100ms"),
        ("CONDUCTOR_AUTH_TOKEN_TTL_MINS", "-1", "write a number of minutes"),
        ("CONDUCTOR_PROXY_URL", "ftp://me:hunter2@127.0.0.1", "write it like"),
        ("https_proxy", "me:hunter2@", "write it like"),
        ("CONDUCTOR_TLS_INSECURE", "TRUE", "certificates are always checked"),
        ("CONDUCTOR_TLS_CA_PATH", "hunter2.pem", "cannot read the file"),
        ("CONDUCTOR_TLS_CA_PATH", not_pem, "it holds no PEM certificate"),
        ("CONDUCTOR_WORKER_ALL_THREAD_COUNT", "many", "write a whole number"),
        ("conductor.worker.all.thread_count", "0", "0 is not from 1 to 65536"),
        ("CONDUCTOR_WORKER_ALL_POLL_INTERVAL", "1,000", "write a number of milliseconds"),
        ("CONDUCTOR_WORKER_ALL_POLL_INTERVAL", "1.000", "write a number of milliseconds"),
        ("CONDUCTOR_WORKER_ALL_POLLING_INTERVAL", "inf", "write a number of milliseconds"),
        ("CONDUCTOR_WORKER_ALL_POLL_TIMEOUT", "5001", "Conductor allows at most 5 s"),
        ("CONDUCTOR_WORKER_ALL_PAUSED", "maybe", "write true or false"),
    ] {
        let printed = child::output(start(&server, &[(name, value)])).await;
        assert!(printed.contains(&format!("invalid {name}: {problem}")), "{printed}");
        assert!(!printed.contains("hunter2"), "{printed}");
    }
    assert_eq!(server.connections(), 0);
}

#[tokio::test]
async fn variables_that_do_not_fit_together_are_both_named() {
    let server = server().await;
    for (variables, other) in [
        (&[("CONDUCTOR_AUTH_SECRET", "hunter2")][..], "CONDUCTOR_AUTH_KEY"),
        (&[("CONDUCTOR_TLS_CERT_PATH", "worker.pem")], "CONDUCTOR_TLS_KEY_PATH"),
        (
            &[("CONDUCTOR_WORKER_ALL_DOMAIN", "a"), ("conductor.worker.all.domain", "b")],
            "conductor.worker.all.domain",
        ),
    ] {
        let printed = child::output(start(&server, variables)).await;
        assert!(printed.contains(variables[0].0) && printed.contains(other), "{printed}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_value_that_is_no_text_is_refused() {
    use std::os::unix::ffi::OsStrExt;

    let variables = [("CONDUCTOR_WORKER_ALL_DOMAIN", OsStr::from_bytes(b"caf\xe9"))];
    let printed = child::output(start(&server().await, &variables)).await;
    assert!(printed.contains("invalid CONDUCTOR_WORKER_ALL_DOMAIN: it is not UTF-8"), "{printed}");
}
