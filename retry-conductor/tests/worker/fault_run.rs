//! 20,000 tasks through every fault at once, and through every kind of shutdown.
//!
//! The seed fixes the sequence of faults. Which request meets which still depends on scheduling, so
//! the assertions hold for any order. They compare what the worker's function returned with the
//! server's records, and use none of the runner's counters.

use std::collections::{HashMap, HashSet};
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use method_retry_conductor::{FnWorker, Task, TaskResult, TaskResultStatus};
use method_retry_conductor_test_server::{
    Fault, NewTask, Options, Route, Status, TaskRecord, TestServer, Version,
};
use serde_json::{Value, json};
use tokio::runtime::Builder;
use tokio::time::sleep;

use crate::auth::{KEY, authenticated};
use crate::gateway;
use crate::harness::*;

const TASKS: usize = 20_000;
const SEED: u64 = 0x5EED;
/// How many tasks a runner finishes before it is shut down.
const SHIFT: usize = 1500;
const EXTERNAL_ABOVE: usize = 256;
const PANIC: &str = "as the input asked";

/// What the worker's function does with a task.
fn kind(number: usize) -> &'static str {
    match number % 500 {
        0 | 250 => "slow",
        1..=5 => "panic",
        6..=10 => "cancel",
        11..=15 => "hand back",
        16..=25 => "large",
        _ => "plain",
    }
}

fn new_task(number: usize) -> NewTask {
    let padding = "x".repeat(if kind(number) == "large" { EXTERNAL_ABOVE } else { 0 });
    let input = json!({ "number": number, "kind": kind(number), "padding": padding });
    let task = NewTask::new(JOB, &input).retries(u32::MAX);
    if kind(number) == "slow" { with_brief_lease(task) } else { task }
}

#[derive(Clone, Copy)]
enum Ending {
    Graceful,
    NoGrace,
    /// The runner's future is dropped, and its runtime with it.
    Exit,
}

#[derive(Clone)]
struct Trial {
    server: Arc<TestServer>,
    /// Each execution that ran to its end with a terminal result.
    finished: Seen<(Task, TaskResult)>,
    handed_over: Seen<TaskResult>,
}

impl Trial {
    async fn execute(self, task: Task) -> TaskResult {
        let completed = TaskResult::completed(task.input_data.clone());
        let result = match task.input_data["kind"].as_str().unwrap() {
            "slow" => {
                // It needs extensions to go on through faults, and ends in the middle of one.
                let record = || self.server.task(&task.task_id);
                while record().lease_extensions == 0 || record().extensions_in_flight == 0 {
                    sleep(Duration::from_millis(5)).await;
                }
                completed
            }
            "panic" if task.retry_count == 0 => {
                self.finished
                    .push((task, TaskResult::failed(format!("the worker panicked: {PANIC}"))));
                // Unlike `panic!`, this prints nothing.
                std::panic::resume_unwind(Box::new(PANIC));
            }
            "hand back" if task.poll_count == 1 => return TaskResult::in_progress(Duration::ZERO),
            "cancel" => TaskResult::new(TaskResultStatus::Canceled),
            _ => completed,
        };
        self.finished.push((task, result.clone()));
        result
    }

    fn worker(&self) -> FnWorker {
        let (trial, handed_over) = (self.clone(), self.handed_over.clone());
        worker(move |task| {
            let execution = trial.clone().execute(task);
            async { Ok(execution.await) }
        })
        .with_on_error_update(move |_, result| {
            let handed_over = handed_over.clone();
            async move {
                sleep(Duration::from_millis(1)).await;
                handed_over.push(result);
            }
        })
    }

    /// Runs one runner, on a runtime of its own as a process would.
    fn shift(&self, ending: Ending) {
        // So few attempts that some updates run out.
        let client = authenticated(&self.server)
            .update_retry(attempts(3))
            .external_output_threshold(EXTERNAL_ABOVE);
        let runner = runner(client, 64, self.worker());
        let enough = self.finished.count() + SHIFT;
        let over = self
            .server
            .until(|server| self.finished.count() >= enough || server.progress().scheduled == 0);
        let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build().unwrap();
        runtime.block_on(async {
            match ending {
                Ending::Graceful => assert!(!runner.run(over).await.unwrap().grace_period_expired),
                Ending::NoGrace => drop(runner.grace_period(Duration::ZERO).run(over).await),
                Ending::Exit => tokio::select! {
                    _ = runner.run(pending::<()>()) => {}
                    () = over => {}
                },
            }
        });
    }

    /// Sends the results that were handed over, as their keeper would. Then the leases of tasks
    /// that nobody holds run out.
    async fn recover(&self, results: &[TaskResult]) {
        let server = &self.server;
        let client = authenticated(server).update_retry(attempts(50)).request_retry(attempts(50));
        let client = client.build().unwrap();
        // Once this is answered, the server has accepted every connection of the last runner.
        client.log("some-task", "recovering").await.unwrap();
        server.close_connections();
        server
            .until(|server| server.tasks().iter().all(|task| task.extensions_in_flight == 0))
            .await;
        for result in results.iter().filter(|result| result.status != TaskResultStatus::InProgress)
        {
            let mut result = result.clone();
            if result.status == TaskResultStatus::Canceled {
                result.status = TaskResultStatus::FailedWithTerminalError;
            }
            client.update(&result).await.unwrap();
        }
        server.expire_leases();
    }

    fn is_stored(&self, result: &TaskResult, record: &TaskRecord) -> bool {
        let output = match &record.output_path {
            Some(path) => self.server.payload(path),
            None => Some(record.output()),
        };
        match result.status {
            TaskResultStatus::Completed => {
                record.status == Status::Completed
                    && output == Some(Value::from(result.output_data.clone()))
            }
            TaskResultStatus::Failed => {
                record.status == Status::Failed && record.reason == result.reason_for_incompletion
            }
            // These servers refuse `CANCELED`.
            _ => record.status == Status::FailedWithTerminalError,
        }
    }

    fn judge(&self) {
        let records = self.server.tasks();
        assert!(records.iter().all(|task| task.raced_results == 0), "an extension undid a result");
        assert!(self.server.exchanges(Route::Page).is_empty(), "a redirect was followed");
        let by_id: HashMap<_, _> = records.iter().map(|task| (&task.id, task)).collect();
        let mut ended_workflows = HashSet::new();
        for (task, result) in self.finished.all() {
            let record = by_id[&task.task_id];
            assert!(self.is_stored(&result, record), "{result:?} was lost: {record:?}");
            assert_eq!(i64::from(record.poll_count), i64::from(task.poll_count), "claimed again");
            if result.status != TaskResultStatus::Failed {
                assert!(ended_workflows.insert(&record.workflow_id), "{record:?} ran again");
            }
        }
        assert_eq!(ended_workflows.len(), TASKS);
    }
}

async fn fault_run(version: Version) {
    let options = Options {
        credentials: Some(KEY),
        token_uses: 500,
        surplus: 3,
        external_above: EXTERNAL_ABOVE,
        extension_window: Duration::from_millis(40),
        ..version.into()
    };
    let server = Arc::new(TestServer::start(options).await);
    let faults = [429, 500, 502, 503].map(Fault::status).into_iter().chain(gateway::answers());
    let faults: Vec<_> = faults.chain([Fault::DropRequest, Fault::DropReply]).collect();
    server.fail_randomly(SEED, 0.15, faults.clone());
    for number in 0..TASKS {
        server.schedule(new_task(number));
    }

    let trial = Trial { server: server.clone(), finished: Seen::new(), handed_over: Seen::new() };
    let mut shifts = 0;
    while server.progress().scheduled > 0 {
        let ending = [Ending::Exit, Ending::NoGrace, Ending::Graceful][shifts % 3];
        let (shift, sent) = (trial.clone(), trial.handed_over.count());
        tokio::task::spawn_blocking(move || shift.shift(ending)).await.unwrap();
        trial.recover(&trial.handed_over.all()[sent..]).await;
        shifts += 1;
    }
    trial.judge();

    let met = |route| {
        server
            .exchanges(route)
            .into_iter()
            .filter_map(|exchange| exchange.fault)
            .collect::<Vec<_>>()
    };
    let [updates, leases, uploads] = [Route::Update, Route::Lease, Route::Upload].map(met);
    println!(
        "{version:?}: {shifts} shutdowns, {} handed over; faults met {} results, {} extensions and {} uploads",
        trial.handed_over.count(),
        updates.len(),
        leases.len(),
        uploads.len(),
    );
    assert!(faults.iter().all(|fault| updates.contains(fault)), "every fault struck");
    assert!(shifts > 9 && !leases.is_empty() && !uploads.is_empty());
}

#[tokio::test]
async fn no_result_is_lost_with_update_v2() {
    fault_run(Version::V3_FIRST_UPDATE_V2).await;
}

#[tokio::test]
async fn no_result_is_lost_without_update_v2() {
    fault_run(Version::V3_WITHOUT_UPDATE_V2).await;
}
