use std::error::Error;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::Context;
use method_retry::{ApplicationFailure, Failure, method_retry};
use method_retry_conductor::{TaskError, TaskResult, create_typed};
use method_retry_conductor_test_server::{NewTask, Status, TaskRecord};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::harness::*;

#[derive(Debug, thiserror::Error, Failure)]
enum StoreError {
    #[error("the store is busy")]
    Busy,
    #[error("corrupt record")]
    #[failure(non_retryable)]
    Corrupt,
}

#[derive(Debug, thiserror::Error)]
#[error("written by hand")]
struct ByHand;

impl Failure for ByHand {
    fn failure_type(&self) -> &'static str {
        "ByHand"
    }

    fn is_non_retryable(&self) -> bool {
        true
    }
}

method_retry::register_failure!(ByHand);

#[derive(Clone, Deserialize, Serialize)]
struct Count {
    n: u32,
}

fn verdict(task: &TaskRecord) -> (Status, &str) {
    (task.status, task.reason.as_deref().unwrap_or_default())
}

async fn failing_with(error: fn() -> TaskError) -> TaskRecord {
    outcome(job(), worker(move |_| async move { Err(error()) })).await
}

#[tokio::test]
async fn an_error_is_failed_with_its_causes() {
    let task =
        failing_with(|| anyhow::Error::new(StoreError::Busy).context("cannot save").into()).await;
    assert_eq!(verdict(&task), (Status::Failed, "cannot save: the store is busy"));
    assert_eq!(
        verdict(&failing_with(|| "plain text".into()).await),
        (Status::Failed, "plain text")
    );
}

#[tokio::test]
async fn a_non_retryable_failure_is_terminal_however_it_is_wrapped() {
    let errors: [fn() -> TaskError; 10] = [
        || Err::<(), _>(StoreError::Busy).context(ByHand).context("more").unwrap_err().into(),
        || std::io::Error::other(anyhow::anyhow!(StoreError::Corrupt)).into(),
        || method_retry::Cancelled.into(),
        || {
            let once =
                method_retry::RetryOptions::builder().initial_interval(std::time::Duration::MAX);
            let corrupt = || Err::<(), _>(StoreError::Corrupt);
            method_retry::retry_blocking(&once.build(), corrupt).unwrap_err().into()
        },
        || StoreError::Corrupt.into(),
        || anyhow::Error::new(StoreError::Corrupt).into(),
        || Err::<(), _>(StoreError::Corrupt).context("cannot load").unwrap_err().into(),
        || Box::<dyn Error + Send + Sync>::from(StoreError::Corrupt).into(),
        || ApplicationFailure::non_retryable("Corrupt", "corrupt record").into(),
        || ByHand.into(),
    ];
    for error in errors {
        assert_eq!(
            verdict(&failing_with(error).await),
            (Status::FailedWithTerminalError, &*error().to_string())
        );
    }
}

#[tokio::test]
async fn a_url_is_stored_without_its_credentials() {
    let task = failing_with(|| {
        let cause =
            "error sending request for url (https://me:s3cret@shop.test/pay?api_key=s3cret)";
        anyhow::anyhow!(cause).context("cannot reach postgres://me:s3cret@db.test/orders").into()
    });
    assert_eq!(
        task.await.reason.unwrap(),
        "cannot reach postgres://db.test/orders: error sending request for url (https://shop.test/pay)"
    );
}

#[tokio::test]
async fn a_long_reason_goes_to_the_log_too() {
    let task = failing_with(|| "€".repeat(1_000_000).into()).await;
    assert_eq!(task.reason.unwrap(), "€".repeat(500));
    assert_eq!(task.logs[0].log, "€".repeat(16_000));
}

#[tokio::test]
async fn the_details_of_a_failure_go_to_the_log() {
    let task =
        failing_with(|| ApplicationFailure::new("Busy", "busy").with_details("shard 7").into())
            .await;
    assert_eq!((task.status, &*task.logs[0].log), (Status::Failed, "shard 7"));
}

#[tokio::test]
async fn a_panic_is_failed_and_the_slot_works_on() {
    let server = server().await;
    server.schedule(job().retries(3));
    let worker = worker(|task| {
        assert!(task.retry_count != 0, "before the future");
        async move {
            tokio::task::yield_now().await;
            match task.retry_count {
                1 => panic!("on retry {}", task.retry_count),
                2 => std::panic::panic_any(7),
                _ => Ok(TaskResult::completed(())),
            }
        }
    });
    finish(&server, runner(client(&server), 1, worker)).await;
    let tasks = server.tasks();
    let expected = [
        (Status::Failed, "the worker panicked: before the future"),
        (Status::Failed, "the worker panicked: on retry 1"),
        (Status::Failed, "the worker panicked"),
        (Status::Completed, ""),
    ];
    assert_eq!(tasks.iter().map(verdict).collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn a_panic_in_pre_ack_is_failed() {
    let task = outcome(job(), echo().with_pre_ack(|_| panic!("undecided"))).await;
    assert_eq!(verdict(&task), (Status::Failed, "the worker panicked: undecided"));
}

#[tokio::test]
async fn input_that_does_not_fit_is_terminal_and_not_quoted() {
    for (input, problem) in [
        (json!({ "n": "hunter2, expected x" }), "at `n`: invalid type, expected u32"),
        (json!({ "n": -77 }), "at `n`: invalid value, expected u32"),
        (json!({}), "at `.`: missing field `n`"),
        (Value::Null, "at `.`: missing field `n`"),
    ] {
        let worker = create_typed(JOB, |count: Count| async { Ok::<_, TaskError>(count) });
        let task = outcome(NewTask::new(JOB, &input), eager(worker)).await;
        assert_eq!(
            verdict(&task),
            (
                Status::FailedWithTerminalError,
                &*format!("InvalidInput: the input does not fit {problem}")
            )
        );
    }
}

#[tokio::test]
async fn typed_output_becomes_an_object() {
    for (output, expected) in [(json!([1]), json!({ "result": [1] })), (Value::Null, json!({}))] {
        let worker = create_typed(JOB, move |_: Count| {
            std::future::ready(Ok::<_, TaskError>(output.clone()))
        });
        assert_eq!(outcome(job(), eager(worker)).await.output(), expected);
    }
}

#[tokio::test]
async fn an_annotated_function_is_a_body() {
    #[method_retry(initial_interval_ms = 1, maximum_attempts = 3, attempt = attempt)]
    async fn succeed_on(count: Count) -> Result<Count, StoreError> {
        match count.n {
            0 => Err(StoreError::Corrupt),
            n if attempt.number() < n => Err(StoreError::Busy),
            _ => Ok(Count { n: attempt.number() }),
        }
    }

    let run = |n: u32| {
        outcome(NewTask::new(JOB, &json!({ "n": n })), eager(create_typed(JOB, succeed_on)))
    };
    let task = run(3).await;
    assert_eq!(
        (task.status, task.poll_count, task.output()),
        (Status::Completed, 1, json!({ "n": 3 }))
    );
    assert_eq!(verdict(&run(4).await), (Status::Failed, "the store is busy"));
    assert_eq!(verdict(&run(0).await), (Status::FailedWithTerminalError, "corrupt record"));
}

#[tokio::test]
async fn an_annotation_sees_the_failure_inside_a_task_error() {
    static CALLS: AtomicU32 = AtomicU32::new(0);

    #[method_retry(initial_interval_ms = 1, maximum_attempts = 3)]
    async fn load(_count: Count) -> Result<(), TaskError> {
        CALLS.fetch_add(1, Ordering::SeqCst);
        Err(StoreError::Corrupt.into())
    }

    let task = outcome(job(), eager(create_typed(JOB, load))).await;
    assert_eq!((task.status, CALLS.load(Ordering::SeqCst)), (Status::FailedWithTerminalError, 1));
}
