use std::time::Duration;

use method_retry::RetryOptions;
use method_retry_conductor::{Client, Runner, TaskError, TaskResult, WorkerOptions, create};

use crate::harness::*;

const URL: &str = "http://127.0.0.1:8080/api";

#[test]
fn a_bad_client_setting_is_named() {
    let shrinking = RetryOptions::builder().backoff_coefficient(0.5).build();
    for (builder, expected) in [
        (Client::builder(""), "invalid server URL: write it like"),
        (Client::builder("127.0.0.1:8080/api"), "invalid server URL: write it like"),
        (Client::builder("ftp://127.0.0.1/api"), "invalid server URL: write it like"),
        (Client::builder("http://127.0.0.1:99999/api"), "invalid server URL: write it like"),
        (
            Client::builder("http://127.0.0.1/api?a=b"),
            "invalid server URL: it must not have a query",
        ),
        (
            Client::builder("http://me:hunter2@127.0.0.1/api"),
            "invalid server URL: it must not hold a user",
        ),
        (Client::builder(URL).credentials("key", ""), "invalid credentials"),
        (Client::builder(URL).root_certificate("not PEM"), "invalid root_certificate"),
        (Client::builder(URL).proxy("ftp://me:hunter2@127.0.0.1"), "invalid proxy"),
        (Client::builder(URL).max_reply_size(0), "invalid max_reply_size"),
        (Client::builder(URL).update_retry(shrinking), "invalid update_retry"),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.starts_with(expected) && !error.contains("hunter2"), "{error}");
    }
}

#[tokio::test]
async fn a_bad_worker_setting_is_named_before_any_poll() {
    let server = server().await;
    let options = WorkerOptions::new;
    let named = |name| create(name, |_| async { Ok::<_, TaskError>(TaskResult::completed(())) });
    let cut = RetryOptions::builder().attempt_timeout(Duration::from_secs(2)).build();
    let client = client(&server).poll_retry(cut).build().unwrap();
    let waiting = |seconds| echo().with_long_poll_timeout(Duration::from_secs(seconds));
    for (worker, options, expected) in [
        (
            echo(),
            options().concurrency(0),
            "invalid concurrency of worker \"job\": 0 is not from 1 to 65536",
        ),
        (echo(), options().concurrency(usize::MAX), "invalid concurrency"),
        (echo(), options().domain(""), "invalid domain"),
        (echo().with_poll_count(0), options(), "invalid poll_count"),
        (
            waiting(6),
            options(),
            "invalid long_poll_timeout of worker \"job\": Conductor allows at most 5 s",
        ),
        (
            waiting(2),
            options(),
            "invalid long_poll_timeout of worker \"job\": poll_retry would cut",
        ),
        (named(""), options(), "invalid task_def_name"),
        (named(".."), options(), "invalid task_def_name"),
    ] {
        let runner = Runner::new(client.clone()).worker(echo()).worker_with(worker, options);
        let error = runner.run(a_moment()).await.unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    let error = Runner::new(client).run(a_moment()).await.unwrap_err();
    assert_eq!(error.to_string(), "invalid runner: it has no worker");
    assert_eq!(server.connections(), 0);
}

#[tokio::test]
async fn the_largest_values_and_a_trailing_slash_work() {
    let server = server().await;
    server.schedule(job().field("responseTimeoutSeconds", i64::MAX.into()));
    let client = Client::builder(server.url() + "/")
        .max_reply_size(usize::MAX)
        .token_lifetime(Duration::MAX);
    let worker = echo().with_poll_count(usize::MAX).with_polling_interval(Duration::MAX);
    let runner = runner(client, 65_536, worker).grace_period(Duration::MAX);
    let summary = tokio::spawn(async move { finish(&server, runner).await }).await.unwrap();
    assert_eq!(summary.delivered, 1);
}
