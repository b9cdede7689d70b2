use std::sync::Arc;
use std::time::Duration;

use super::TaskError;
use crate::{Task, TaskResult};

pub(super) const DEFAULT_POLL_COUNT: usize = 16;
pub(super) const DEFAULT_POLLING_INTERVAL: Duration = Duration::from_secs(1);
pub(super) const DEFAULT_LONG_POLL_TIMEOUT: Duration = Duration::from_millis(100);

pub(super) fn host_name() -> String {
    gethostname::gethostname().to_string_lossy().into_owned()
}

/// Executes the tasks of one type. This is Conductor's Java `Worker`, in Rust names.
///
/// Write the two asynchronous methods as `async fn`. The runner reads the name, the identity and
/// the three polling settings once, when it starts.
///
/// ```
/// use method_retry_conductor::{Task, TaskError, TaskResult, Worker};
///
/// struct Echo;
///
/// impl Worker for Echo {
///     fn task_def_name(&self) -> &str {
///         "echo"
///     }
///
///     async fn execute(&self, task: &Task) -> Result<TaskResult, TaskError> {
///         Ok(TaskResult::completed(task.input_data.clone()))
///     }
/// }
/// ```
pub trait Worker: Send + Sync + 'static {
    /// The task type to poll for.
    fn task_def_name(&self) -> &str;

    /// Does the work. Calls run concurrently, and one task may come more than once.
    ///
    /// An error or a panic is reported as a failure: see [`TaskError`].
    fn execute(&self, task: &Task) -> impl Future<Output = Result<TaskResult, TaskError>> + Send;

    /// Whether to execute this task. If not, it goes back to its queue with no retry used, and is
    /// offered again after the polling interval, rounded up to seconds. Default: true.
    fn pre_ack(&self, task: &Task) -> bool {
        let _ = task;
        true
    }

    /// Receives a result that the server could not be told: it refused the update, the retries ran
    /// out, or the grace period did. The runner has logged the cause, and waits for this to return.
    ///
    /// If the runtime ends first, this is called on a runtime of its own, and all such calls get
    /// 5 s together. A call that the old runtime had begun is then made a second time.
    ///
    /// The server may have the result all the same, if only its reply was lost. Default: nothing.
    fn on_error_update(&self, task: &Task, result: &TaskResult) -> impl Future<Output = ()> + Send {
        let _ = (task, result);
        async {}
    }

    /// While true, no more tasks are claimed. Asked before every claim. Default: false.
    fn paused(&self) -> bool {
        false
    }

    /// The name under which the server records this worker. Default: the host name.
    fn identity(&self) -> String {
        host_name()
    }

    /// The most tasks to ask for in one poll, if that many slots are free. Default: 16.
    fn poll_count(&self) -> usize {
        DEFAULT_POLL_COUNT
    }

    /// The wait after a poll that brought nothing, and between checks while paused. Default: 1 s.
    fn polling_interval(&self) -> Duration {
        DEFAULT_POLLING_INTERVAL
    }

    /// How long the server may hold a poll while it waits for tasks, up to 5 s. Default: 100 ms.
    ///
    /// Servers with SQL queues wait for the whole count, so a lone task is delayed by this long.
    fn long_poll_timeout(&self) -> Duration {
        DEFAULT_LONG_POLL_TIMEOUT
    }
}

/// Lets one worker serve several domains, or stay within reach of the code that pauses it.
impl<W: Worker> Worker for Arc<W> {
    fn task_def_name(&self) -> &str {
        W::task_def_name(self)
    }

    fn execute(&self, task: &Task) -> impl Future<Output = Result<TaskResult, TaskError>> + Send {
        W::execute(self, task)
    }

    fn pre_ack(&self, task: &Task) -> bool {
        W::pre_ack(self, task)
    }

    fn on_error_update(&self, task: &Task, result: &TaskResult) -> impl Future<Output = ()> + Send {
        W::on_error_update(self, task, result)
    }

    fn paused(&self) -> bool {
        W::paused(self)
    }

    fn identity(&self) -> String {
        W::identity(self)
    }

    fn poll_count(&self) -> usize {
        W::poll_count(self)
    }

    fn polling_interval(&self) -> Duration {
        W::polling_interval(self)
    }

    fn long_poll_timeout(&self) -> Duration {
        W::long_poll_timeout(self)
    }
}
