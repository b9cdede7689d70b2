use std::fmt;
use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::interface::{
    DEFAULT_LONG_POLL_TIMEOUT, DEFAULT_POLL_COUNT, DEFAULT_POLLING_INTERVAL, host_name,
};
use super::{TaskError, Worker};
use crate::{Task, TaskResult};

type Execution = BoxFuture<'static, Result<TaskResult, TaskError>>;
type OnErrorUpdate = dyn Fn(Task, TaskResult) -> BoxFuture<'static, ()> + Send + Sync;

/// Makes a worker from a function of the whole task.
///
/// ```
/// use method_retry_conductor::{Task, TaskError, TaskResult, create};
///
/// let worker = create("count_retries", async |task: Task| {
///     Ok::<_, TaskError>(TaskResult::completed(task.retry_count).with_log("counted"))
/// });
/// ```
pub fn create<F, Fut, E>(task_type: impl Into<String>, function: F) -> FnWorker
where
    F: Fn(Task) -> Fut + Send + Sync + 'static,
    Fut: Future<Output = Result<TaskResult, E>> + Send + 'static,
    E: Into<TaskError>,
{
    FnWorker::new(task_type.into(), move |task| {
        function(task.clone()).map(|result| result.map_err(Into::into)).boxed()
    })
}

/// Makes a worker from a function whose input and output are serde types.
///
/// The input is read by [`Task::input`], so one that does not fit is a terminal failure. The output
/// goes to [`TaskResult::completed`].
///
/// ```
/// use method_retry_conductor::create_typed;
///
/// #[derive(serde::Deserialize)]
/// struct Text { digits: String }
///
/// let worker = create_typed("parse", async |text: Text| text.digits.parse::<u64>());
/// ```
pub fn create_typed<F, Fut, I, O, E>(task_type: impl Into<String>, function: F) -> FnWorker
where
    F: Fn(I) -> Fut + Send + Sync + 'static,
    Fut: Future<Output = Result<O, E>> + Send + 'static,
    I: DeserializeOwned,
    O: Serialize,
    E: Into<TaskError>,
{
    FnWorker::new(task_type.into(), move |task| {
        let call = task.input().map(&function);
        Box::pin(async move {
            let output = call?.await.map_err(Into::into)?;
            let output = serde_json::to_value(output)
                .map_err(|error| format!("the output cannot be written as JSON: {error}"))?;
            Ok(TaskResult::completed(output))
        })
    })
}

/// A [`Worker`] made by [`create`] or [`create_typed`].
///
/// ```
/// use method_retry_conductor::{TaskError, TaskResult, Worker, create};
///
/// let worker = create("ping", async |_| Ok::<_, TaskError>(TaskResult::completed("pong")))
///     .with_identity("box-3")
///     .with_on_error_update(async |task, _| eprintln!("{} was not reported", task.task_id));
/// assert_eq!(worker.identity(), "box-3");
/// ```
#[must_use]
pub struct FnWorker {
    task_type: String,
    execute: Box<dyn Fn(&Task) -> Execution + Send + Sync>,
    pre_ack: Box<dyn Fn(&Task) -> bool + Send + Sync>,
    on_error_update: Option<Box<OnErrorUpdate>>,
    paused: Box<dyn Fn() -> bool + Send + Sync>,
    identity: String,
    poll_count: usize,
    polling_interval: Duration,
    long_poll_timeout: Duration,
}

impl FnWorker {
    fn new(
        task_type: String,
        execute: impl Fn(&Task) -> Execution + Send + Sync + 'static,
    ) -> Self {
        Self {
            task_type,
            execute: Box::new(execute),
            pre_ack: Box::new(|_| true),
            on_error_update: None,
            paused: Box::new(|| false),
            identity: host_name(),
            poll_count: DEFAULT_POLL_COUNT,
            polling_interval: DEFAULT_POLLING_INTERVAL,
            long_poll_timeout: DEFAULT_LONG_POLL_TIMEOUT,
        }
    }

    /// Sets [`Worker::pre_ack`].
    pub fn with_pre_ack(mut self, accept: impl Fn(&Task) -> bool + Send + Sync + 'static) -> Self {
        self.pre_ack = Box::new(accept);
        self
    }

    /// Sets [`Worker::on_error_update`].
    pub fn with_on_error_update<F, Fut>(mut self, keep: F) -> Self
    where
        F: Fn(Task, TaskResult) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = ()> + Send + 'static,
    {
        self.on_error_update = Some(Box::new(move |task, result| keep(task, result).boxed()));
        self
    }

    /// Sets [`Worker::paused`].
    pub fn with_paused(mut self, paused: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        self.paused = Box::new(paused);
        self
    }

    /// Sets [`Worker::identity`].
    pub fn with_identity(mut self, identity: impl Into<String>) -> Self {
        self.identity = identity.into();
        self
    }

    /// Sets [`Worker::poll_count`].
    pub fn with_poll_count(mut self, count: usize) -> Self {
        self.poll_count = count;
        self
    }

    /// Sets [`Worker::polling_interval`].
    pub fn with_polling_interval(mut self, interval: Duration) -> Self {
        self.polling_interval = interval;
        self
    }

    /// Sets [`Worker::long_poll_timeout`].
    pub fn with_long_poll_timeout(mut self, timeout: Duration) -> Self {
        self.long_poll_timeout = timeout;
        self
    }
}

impl Worker for FnWorker {
    fn task_def_name(&self) -> &str {
        &self.task_type
    }

    async fn execute(&self, task: &Task) -> Result<TaskResult, TaskError> {
        (self.execute)(task).await
    }

    fn pre_ack(&self, task: &Task) -> bool {
        (self.pre_ack)(task)
    }

    async fn on_error_update(&self, task: &Task, result: &TaskResult) {
        if let Some(keep) = &self.on_error_update {
            keep(task.clone(), result.clone()).await;
        }
    }

    fn paused(&self) -> bool {
        (self.paused)()
    }

    fn identity(&self) -> String {
        self.identity.clone()
    }

    fn poll_count(&self) -> usize {
        self.poll_count
    }

    fn polling_interval(&self) -> Duration {
        self.polling_interval
    }

    fn long_poll_timeout(&self) -> Duration {
        self.long_poll_timeout
    }
}

impl fmt::Debug for FnWorker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FnWorker").field("task_type", &self.task_type).finish_non_exhaustive()
    }
}
