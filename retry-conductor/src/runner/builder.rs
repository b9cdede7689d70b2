use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{BoxFuture, FutureExt};

use super::lane::Lane;
use super::leases::Leases;
use super::run::Run;
use super::shutdown::Shutdown;
use super::summary::Tally;
use super::{Summary, WorkerOptions};
use crate::{Client, InvalidSetting, Worker};

/// Checks a worker's settings and gives its poller, not yet started.
type Preparation =
    Box<dyn FnOnce(Arc<Run>) -> Result<BoxFuture<'static, ()>, InvalidSetting> + Send>;

/// Polls for any number of workers, executes their tasks and reports the results.
///
/// ```no_run
/// # async fn example() -> Result<(), Box<dyn std::error::Error>> {
/// use method_retry_conductor::{Client, Runner, TaskError, create_typed, termination_signal};
///
/// let echo = create_typed("echo", async |input: serde_json::Value| Ok::<_, TaskError>(input));
/// let summary = Runner::new(Client::from_env()?).worker(echo).run(termination_signal()?).await?;
/// println!("{} results were delivered", summary.delivered);
/// # Ok(()) }
/// ```
#[must_use]
pub struct Runner {
    client: Client,
    workers: Vec<Preparation>,
    grace_period: Duration,
    ack: bool,
    extend_leases: bool,
    read_env: bool,
}

impl Runner {
    /// A runner with no workers yet.
    pub fn new(client: Client) -> Self {
        Self {
            read_env: client.is_from_env(),
            client,
            workers: Vec::new(),
            grace_period: Duration::from_secs(20),
            ack: false,
            extend_leases: true,
        }
    }

    /// Adds a worker with the default [`WorkerOptions`].
    pub fn worker(self, worker: impl Worker) -> Self {
        self.worker_with(worker, WorkerOptions::new())
    }

    /// Adds a worker with its own concurrency or domain.
    pub fn worker_with(mut self, worker: impl Worker, options: WorkerOptions) -> Self {
        self.workers
            .push(Box::new(|run| Ok(Arc::new(Lane::new(worker, options, run)?).poll().boxed())));
        self
    }

    /// How long a shutdown waits for polls, tasks and updates. Default: 20 s.
    pub fn grace_period(mut self, period: Duration) -> Self {
        self.grace_period = period;
        self
    }

    /// Whether to send `/ack` before executing a task. Without it, a 1.x or 2.x server offers a
    /// slow task to a second worker. Default: false.
    pub fn ack(mut self, ack: bool) -> Self {
        self.ack = ack;
        self
    }

    /// Whether to extend each task's lease until its result is delivered. Turn it off to let the
    /// response timeout end a task that hangs. Default: true.
    pub fn extend_leases(mut self, extend: bool) -> Self {
        self.extend_leases = extend;
        self
    }

    /// Whether the `CONDUCTOR_WORKER_…` [variables](crate#environment) override the workers'
    /// settings. Default: true if the client came from [`Client::from_env`].
    pub fn read_env(mut self, read: bool) -> Self {
        self.read_env = read;
        self
    }

    /// Works until `shutdown` completes. Then it claims no more, finishes the polls and tasks under
    /// way, reports them and returns. A server that is down or refuses polls does not end it.
    ///
    /// Dropping the future is a shutdown with no grace period, which goes on in the background.
    /// If the runtime ends first, its results still go to
    /// [`on_error_update`](Worker::on_error_update).
    ///
    /// # Errors
    ///
    /// Before any poll, if there is no worker or a worker's settings are invalid.
    pub async fn run(self, shutdown: impl Future) -> Result<Summary, InvalidSetting> {
        if self.workers.is_empty() {
            return Err(InvalidSetting::new("runner", "it has no worker"));
        }
        let run = Arc::new(Run {
            client: self.client,
            ack: self.ack,
            extend_leases: self.extend_leases,
            read_env: self.read_env,
            leases: Leases::default(),
            shutdown: Shutdown::default(),
            tally: Tally::default(),
        });
        let pollers = self.workers.into_iter().map(|prepare| prepare(run.clone()));
        let pollers = pollers.collect::<Result<Vec<_>, _>>()?;

        let _if_dropped = run.shutdown.on_drop();
        let lease_keeper = run.leases.clone().keep(run.client.clone());
        tokio::spawn(run.shutdown.abandon.clone().run_until_cancelled_owned(lease_keeper));
        for poller in pollers {
            run.shutdown.spawn(poller);
        }

        shutdown.await;
        let drained = run.shutdown.drain(self.grace_period).await;
        Ok(run.tally.summary(!drained))
    }
}

impl fmt::Debug for Runner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner")
            .field("client", &self.client)
            .field("workers", &self.workers.len())
            .finish_non_exhaustive()
    }
}
