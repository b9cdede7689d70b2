//! One measurement: a fresh server in this process, and a worker in a child.

use std::process::Stdio;
use std::time::Duration;

use anyhow::ensure;
use method_retry_conductor_test_server::{NewTask, Options, Status, TestServer, Version};
use serde_json::json;
use tokio::process::Command;

use crate::contender::{Assignment, CHILD_FLAG, Contender, TASK_TYPE, Usage};

#[derive(Clone, Copy)]
pub struct Load {
    pub tasks: u32,
    pub concurrency: usize,
    pub latency: Duration,
    pub version: Version,
}

pub struct Measurement {
    pub tasks_per_second: f64,
    pub cpu_micros_per_task: f64,
    pub peak_memory_mib: f64,
    pub connections: f64,
}

#[tokio::main(flavor = "current_thread")]
pub async fn measure(contender: Contender, load: Load) -> anyhow::Result<Measurement> {
    let server = TestServer::start(Options {
        latency: load.latency,
        version: load.version,
        record: false,
        ..Options::default()
    })
    .await;
    server
        .schedule_copies(load.tasks.try_into()?, NewTask::new(TASK_TYPE, &json!({ "width": 320 })));

    let assignment = Assignment { contender, url: server.url(), concurrency: load.concurrency };
    let child = Command::new(std::env::current_exe()?)
        .args([CHILD_FLAG, &serde_json::to_string(&assignment)?])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    server.until_finished().await;
    let usage: Usage = serde_json::from_slice(&child.wait_with_output().await?.stdout)?;
    ensure!(
        server.tasks().iter().all(|task| task.status == Status::Completed && task.poll_count == 1),
        "not every task was claimed once and completed"
    );

    let tasks = f64::from(load.tasks);
    Ok(Measurement {
        tasks_per_second: tasks / server.progress().busy_for.as_secs_f64(),
        cpu_micros_per_task: usage.cpu.as_secs_f64() * 1e6 / tasks,
        peak_memory_mib: f64::from(usage.peak_memory_kib) / 1024.0,
        connections: u32::try_from(server.connections())?.into(),
    })
}
