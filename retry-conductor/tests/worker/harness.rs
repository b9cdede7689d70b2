use std::sync::{Arc, Mutex};
use std::time::Duration;

use method_retry::RetryOptions;
use method_retry_conductor::{
    Client, ClientBuilder, FnWorker, Runner, Summary, Task, TaskError, TaskResult, Worker,
    WorkerOptions, create,
};
use method_retry_conductor_test_server::{NewTask, Options, TaskRecord, TestServer};
use serde_json::json;
use tokio::sync::watch;

/// The task type of most tests.
pub const JOB: &str = "job";

pub async fn server() -> TestServer {
    TestServer::start(Options::default()).await
}

pub fn job() -> NewTask {
    NewTask::new(JOB, &json!({ "n": 1 }))
}

/// Tells the worker of a 1 s lease that the server does not enforce, so that no stall can end it.
pub fn with_brief_lease(task: NewTask) -> NewTask {
    task.field("responseTimeoutSeconds", json!(1))
}

pub fn brief_job() -> NewTask {
    with_brief_lease(job())
}

/// With two slots and one task the poll is not full, so the result takes `POST /tasks`.
pub const UNCHAINED: usize = 2;

pub fn attempts(count: u32) -> RetryOptions {
    RetryOptions::builder()
        .initial_interval(Duration::from_millis(1))
        .maximum_attempts(count)
        .build()
}

/// A client that waits little between attempts.
pub fn client(server: &TestServer) -> ClientBuilder {
    Client::builder(server.url())
        .poll_retry(attempts(8))
        .update_retry(attempts(8))
        .request_retry(attempts(8))
}

/// A worker for [`JOB`] that waits little between polls.
pub fn worker<Fut>(function: impl Fn(Task) -> Fut + Send + Sync + 'static) -> FnWorker
where
    Fut: Future<Output = Result<TaskResult, TaskError>> + Send + 'static,
{
    eager(create(JOB, function))
}

pub fn eager(worker: FnWorker) -> FnWorker {
    worker
        .with_polling_interval(Duration::from_millis(5))
        .with_long_poll_timeout(Duration::from_millis(10))
}

pub fn echo() -> FnWorker {
    worker(|task| async { Ok(TaskResult::completed(task.input_data)) })
}

pub fn runner(client: ClientBuilder, concurrency: usize, worker: impl Worker) -> Runner {
    Runner::new(client.build().unwrap())
        .grace_period(Duration::from_secs(120))
        .worker_with(worker, WorkerOptions::new().concurrency(concurrency))
}

/// Runs until every task on the server is finished.
pub async fn finish(server: &TestServer, runner: Runner) -> Summary {
    runner.run(server.until_finished()).await.unwrap()
}

/// Runs until the condition holds.
pub async fn run_until(
    server: &TestServer,
    runner: Runner,
    done: impl Fn(&TestServer) -> bool,
) -> Summary {
    runner.run(server.until(done)).await.unwrap()
}

/// Schedules one task, has the worker finish it, and gives the server's record of it.
pub async fn outcome_on(server: &TestServer, task: NewTask, worker: impl Worker) -> TaskRecord {
    let id = server.schedule(task);
    finish(server, runner(client(server), 1, worker)).await;
    server.task(&id)
}

pub async fn outcome(task: NewTask, worker: impl Worker) -> TaskRecord {
    outcome_on(&server().await, task, worker).await
}

/// A list that a worker fills and a test reads.
#[derive(Clone)]
pub struct Seen<T>(Arc<Mutex<Vec<T>>>);

impl<T: Clone> Seen<T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn push(&self, item: T) {
        self.0.lock().unwrap().push(item);
    }

    pub fn all(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.0.lock().unwrap().len()
    }
}

/// Collects what reaches `on_error_update`.
pub fn rescuing(worker: FnWorker) -> (FnWorker, Seen<(Task, TaskResult)>) {
    let rescued = Seen::new();
    let list = rescued.clone();
    let worker = worker.with_on_error_update(move |task, result| {
        let list = list.clone();
        async move {
            // The runner must wait for a hook that is not ready at once.
            tokio::time::sleep(Duration::from_millis(1)).await;
            list.push((task, result));
        }
    });
    (worker, rescued)
}

/// Holds tasks in `execute` until the test lets them complete.
pub struct Gate {
    open: watch::Sender<bool>,
    pub entered: Seen<String>,
}

impl Gate {
    pub fn new() -> Self {
        Self { open: watch::Sender::new(false), entered: Seen::new() }
    }

    pub fn worker(&self) -> FnWorker {
        let (open, entered) = (self.open.subscribe(), self.entered.clone());
        worker(move |task| {
            entered.push(task.task_id);
            let mut open = open.clone();
            async move {
                open.wait_for(|open| *open).await?;
                Ok(TaskResult::completed(task.input_data))
            }
        })
    }

    pub fn open(&self) {
        self.open.send_replace(true);
    }
}

/// Holds the server's one task in `execute` until the condition holds, then shuts down.
pub async fn release_when(server: &TestServer, condition: impl Fn(&TestServer) -> bool) -> Summary {
    let gate = Gate::new();
    let test = async {
        server.until(condition).await;
        gate.open();
    };
    runner(client(server), UNCHAINED, gate.worker()).run(test).await.unwrap()
}

/// Gives something that must not happen a fair chance to.
pub async fn a_moment() {
    tokio::time::sleep(Duration::from_millis(150)).await;
}
