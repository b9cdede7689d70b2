//! Serves the task type `echo`, whose output is its input.
//!
//! With `CONDUCTOR_SERVER_URL`, such as `http://127.0.0.1:8080/api`, it works until SIGTERM or
//! Ctrl-C, with the other settings that the environment has. Without it, it starts
//! the test server, runs a few tasks and exits.

use std::env;

use method_retry_conductor::{
    Client, Runner, Summary, Task, TaskError, TaskResult, Worker, termination_signal,
};
use method_retry_conductor_test_server::{Fault, NewTask, Options, Route, TestServer};
use serde_json::json;

struct Echo;

impl Worker for Echo {
    fn task_def_name(&self) -> &'static str {
        "echo"
    }

    async fn execute(&self, task: &Task) -> Result<TaskResult, TaskError> {
        Ok(TaskResult::completed(task.input_data.clone()))
    }
}

#[tokio::main]
pub(crate) async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let has_server = env::var_os("CONDUCTOR_SERVER_URL").is_some_and(|url| !url.is_empty());
    let summary = if has_server { serve().await? } else { demonstrate().await? };
    println!("{summary:?}");
    Ok(())
}

async fn serve() -> anyhow::Result<Summary> {
    let signal = termination_signal()?;
    let runner = Runner::new(Client::from_env()?).worker(Echo);
    println!("Serving `echo` until SIGTERM or Ctrl-C");
    Ok(runner.run(signal).await?)
}

async fn demonstrate() -> anyhow::Result<Summary> {
    println!("No CONDUCTOR_SERVER_URL: using a test server that fails the first two updates");
    let server = TestServer::start(Options::default()).await;
    server.fail_next(Route::Update, [Fault::status(429), Fault::DropRequest]);
    for number in 1..=3 {
        server.schedule(NewTask::new("echo", &json!({ "number": number })));
    }

    let runner = Runner::new(Client::new(server.url())?).worker(Echo);
    let summary = runner.run(server.until_finished()).await?;
    for task in server.tasks() {
        println!("{} {:?} {}", task.id, task.status, task.output());
    }
    Ok(summary)
}
