use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use method_retry_conductor::{
    Runner, Task, TaskError, TaskResult, TaskStatus, Worker, WorkerOptions, create,
};
use method_retry_conductor_test_server::{Fault, NewTask, Route, Status};
use serde_json::{Value, json};

use crate::harness::*;

struct Minimal;

impl Worker for Minimal {
    fn task_def_name(&self) -> &str {
        JOB
    }

    async fn execute(&self, task: &Task) -> Result<TaskResult, TaskError> {
        assert_eq!(
            (task.status, task.poll_count, &*task.task_def_name),
            (TaskStatus::InProgress, 1, JOB)
        );
        Ok(TaskResult::completed(task.input_data.clone()))
    }
}

#[tokio::test]
async fn two_methods_and_the_defaults_make_a_worker() {
    let server = server().await;
    let input = json!({ "text": "żółw \"\n", "none": null, "big": u64::MAX, "real": 0.1 + 0.2 });
    let id = server.schedule(NewTask::new(JOB, &input));
    let summary =
        finish(&server, Runner::new(client(&server).build().unwrap()).worker(Minimal)).await;

    let task = server.task(&id);
    assert_eq!((task.status, task.output()), (Status::Completed, input));
    assert_eq!(task.worker_id.as_deref(), gethostname::gethostname().to_str());
    assert!(server.exchanges(Route::Poll)[0].target.ends_with("&count=16&timeout=100"));
    assert_eq!(
        (summary.delivered, summary.undelivered, summary.grace_period_expired),
        (1, 0, false)
    );
}

#[tokio::test]
async fn workers_keep_to_their_types_and_domains() {
    let server = server().await;
    let named = |task_type: &str, name: &'static str| {
        eager(create(
            task_type,
            move |_| async move { Ok::<_, TaskError>(TaskResult::completed(name)) },
        ))
    };
    for _ in 0..5 {
        server.schedule(job());
        server.schedule(job().domain("blue"));
        server.schedule(NewTask::new("other", &json!({})));
    }
    let runner = runner(client(&server), 1, named(JOB, "plain"))
        .worker_with(named(JOB, "blue"), WorkerOptions::new().domain("blue").concurrency(1))
        .worker(named("other", "other"));
    finish(&server, runner).await;

    let served_by: Vec<_> =
        server.tasks().iter().map(|task| task.output()["result"].clone()).collect();
    assert_eq!(served_by, ["plain", "blue", "other"].repeat(5));
}

#[tokio::test]
async fn a_shared_worker_serves_two_domains_with_its_own_settings() {
    let server = server().await;
    let worker = Arc::new(echo().with_identity("box-3").with_poll_count(2));
    let mut runner = Runner::new(client(&server).build().unwrap());
    for domain in ["blue", "green"] {
        server.schedule(job().domain(domain));
        runner = runner.worker_with(worker.clone(), WorkerOptions::new().domain(domain));
    }
    assert_eq!(finish(&server, runner).await.delivered, 2);
    assert!(server.exchanges(Route::Poll)[0].target.contains("workerid=box-3&count=2&timeout=10&"));
}

#[tokio::test]
async fn names_stay_text_in_urls() {
    let server = server().await;
    let odd = "a/../b?count=9&domain=x#é %2F+\r\n";
    let id = server.schedule(NewTask::new(odd, &json!({})).domain(odd));
    let worker =
        create(odd, |task| async { Ok::<_, TaskError>(TaskResult::completed(task.worker_id)) });
    let runner = Runner::new(client(&server).build().unwrap())
        .worker_with(worker.with_identity(odd), WorkerOptions::new().domain(odd));
    finish(&server, runner).await;
    assert_eq!(server.task(&id).output(), json!({ "result": odd }));
}

#[tokio::test]
async fn each_task_of_a_batch_is_decoded_alone() {
    let server = server().await;
    let too_deep = format!("{{\"a\":{}{}}}", "[".repeat(5000), "]".repeat(5000));
    for task in [
        job().field("inputData", Value::Null).field("retryCount", Value::Null),
        job().field("pollCount", json!("many")),
        NewTask::with_raw_input(JOB, too_deep),
        job().field("taskId", Value::Null),
        job().field("status", json!("NEWFANGLED")).field("novelty", json!([1])),
    ] {
        server.schedule(task);
    }
    run_until(&server, runner(client(&server), 8, echo()), |server| {
        server.progress().finished == 4
    })
    .await;

    let tasks = server.tasks();
    let statuses: Vec<_> = tasks.iter().map(|task| task.status).collect();
    assert_eq!(
        statuses,
        [Status::Completed, Status::Failed, Status::Failed, Status::InProgress, Status::Completed]
    );
    assert_eq!(tasks[0].output(), json!({}));
    assert!(tasks[1].reason.as_ref().unwrap().contains("could not decode"));
}

#[tokio::test]
async fn a_paused_worker_claims_nothing_until_it_resumes() {
    let (server, gate) = (server().await, Gate::new());
    server.schedule_copies(3, job());
    let paused = Arc::new(AtomicBool::new(false));
    let is_paused = paused.clone();
    let worker = gate.worker().with_paused(move || is_paused.load(Ordering::SeqCst));
    let test = async {
        server.until(|_| gate.entered.count() == 1).await;
        paused.store(true, Ordering::SeqCst);
        gate.open();
        server.until(|server| server.progress().finished == 1).await;
        a_moment().await;
        assert_eq!(server.progress().scheduled, 2);
        paused.store(false, Ordering::SeqCst);
        server.until_finished().await;
    };
    assert_eq!(runner(client(&server), 1, worker).run(test).await.unwrap().delivered, 3);
}

#[tokio::test]
async fn a_panic_in_paused_does_not_end_polling() {
    let first = AtomicBool::new(true);
    let worker = echo().with_paused(move || {
        assert!(!first.swap(false, Ordering::SeqCst), "a deliberate panic");
        false
    });
    assert_eq!(outcome(job(), worker).await.status, Status::Completed);
}

#[tokio::test]
async fn an_empty_poll_is_followed_by_the_polling_interval() {
    let server = server().await;
    let interval = Duration::from_millis(80);
    let runner = runner(client(&server), 1, echo().with_polling_interval(interval));
    run_until(&server, runner, |server| server.exchanges(Route::Poll).len() >= 2).await;
    let polls = server.exchanges(Route::Poll);
    assert!(polls[1].received - polls[0].received >= interval);
}

#[tokio::test]
async fn polls_retry_passing_faults() {
    let server = server().await;
    server.fail_next(
        Route::Poll,
        [Fault::status(429), Fault::status(503), Fault::DropRequest, Fault::status(204)],
    );
    server.schedule(job());
    let summary = finish(&server, runner(client(&server), 1, echo())).await;
    assert_eq!((summary.delivered, summary.failed_polls), (1, 0));
}

#[tokio::test]
async fn a_hint_is_kept_when_the_retries_have_run_out() {
    let server = server().await;
    server.fail_next(Route::Poll, [Fault::with_header(429, "retry-after", "1")]);
    server.schedule(job());
    finish(&server, runner(client(&server).poll_retry(attempts(1)), 1, echo())).await;
    let polls = server.exchanges(Route::Poll);
    assert!(polls[1].received - polls[0].received >= Duration::from_secs(1));
}

#[tokio::test]
async fn polling_goes_on_after_a_poll_fails_for_good() {
    let server = server().await;
    let faults =
        [Fault::status(400), Fault::reply(200, "<html>"), Fault::status(500), Fault::status(500)];
    server.fail_next(Route::Poll, faults);
    server.schedule(job());
    let summary = finish(&server, runner(client(&server).poll_retry(attempts(2)), 1, echo())).await;
    assert_eq!((summary.delivered, summary.failed_polls), (1, 3));
}
