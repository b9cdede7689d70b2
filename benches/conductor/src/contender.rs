//! The child process: one worker, with nothing else to blur its CPU time and memory.

use std::time::Duration;

use anyhow::Context;
use method_retry_conductor::{Client, Runner, TaskError, TaskResult, WorkerOptions, create};
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};

pub const CHILD_FLAG: &str = "--child";
pub const TASK_TYPE: &str = "no_op";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Contender {
    Ours,
    Sdk,
}

#[derive(Serialize, Deserialize)]
pub struct Assignment {
    pub contender: Contender,
    pub url: String,
    pub concurrency: usize,
}

/// What the whole process used, start-up included.
#[derive(Serialize, Deserialize)]
pub struct Usage {
    pub cpu: Duration,
    pub peak_memory_kib: u32,
}

/// Works with default settings until standard input closes, then prints its [`Usage`].
#[tokio::main]
pub async fn work(assignment: &Assignment) -> anyhow::Result<()> {
    let Assignment { contender, url, concurrency } = assignment;
    let input_closed = tokio::task::spawn_blocking(|| std::io::stdin().lines().count());
    match contender {
        Contender::Ours => {
            let worker =
                create(TASK_TYPE, |_| async { Ok::<_, TaskError>(TaskResult::completed(())) });
            let options = WorkerOptions::new().concurrency(*concurrency);
            Runner::new(Client::new(url)?).worker_with(worker, options).run(input_closed).await?;
        }
        Contender::Sdk => {
            let worker = conductor::FnWorker::new(TASK_TYPE, |_| async {
                Ok(conductor::WorkerOutput::complete())
            });
            let mut handler = conductor::TaskHandler::new(conductor::Configuration::new(url))?;
            handler.add_worker(worker.with_thread_count(*concurrency));
            handler.start().await?;
            input_closed.await?;
            handler.stop().await?;
        }
    }
    let usage = Usage {
        cpu: clock_gettime(ClockId::ProcessCPUTime).try_into()?,
        peak_memory_kib: peak_memory_kib()?,
    };
    println!("{}", serde_json::to_string(&usage)?);
    Ok(())
}

/// `getrusage` would count the parent's memory at the time of the spawn.
fn peak_memory_kib() -> anyhow::Result<u32> {
    let status =
        std::fs::read_to_string("/proc/self/status").context("the benchmark needs Linux")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse()?)
}
