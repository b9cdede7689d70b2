#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod client;
mod environment;
mod error_chain;
mod lease;
mod runner;
mod setting;
mod task;
mod worker;

pub use client::{Client, ClientBuilder, RequestError};
pub use runner::{Runner, Summary, WorkerOptions, termination_signal};
pub use setting::InvalidSetting;
pub use task::{JsonObject, Task, TaskLog, TaskResult, TaskResultStatus, TaskStatus};
pub use worker::{FnWorker, TaskError, Worker, create, create_typed};
