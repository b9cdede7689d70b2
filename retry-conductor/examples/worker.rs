//! Serves the task type `echo`, whose output is its input.
//!
//! With `CONDUCTOR_SERVER_URL`, such as `http://127.0.0.1:8080/api`, it works until SIGTERM or
//! Ctrl-C, using `CONDUCTOR_AUTH_KEY` and `CONDUCTOR_AUTH_SECRET` if they are set. Without it, it
//! starts the test server, runs a few tasks and exits.

use std::env;

use anyhow::Context;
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
    let summary = match variable("CONDUCTOR_SERVER_URL") {
        Some(url) => serve(url).await?,
        None => demonstrate().await?,
    };
    println!("{summary:?}");
    Ok(())
}

async fn serve(url: String) -> anyhow::Result<Summary> {
    let signal = termination_signal()?;
    let mut client = Client::builder(url);
    if let Some(key) = variable("CONDUCTOR_AUTH_KEY") {
        let secret = variable("CONDUCTOR_AUTH_SECRET")
            .context("CONDUCTOR_AUTH_KEY needs CONDUCTOR_AUTH_SECRET")?;
        client = client.credentials(key, secret);
    }
    let runner = Runner::new(client.build()?).worker(Echo);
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

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
