/// How a [`Runner`](crate::Runner) runs one worker.
///
/// ```
/// use method_retry_conductor::{Runner, Worker, WorkerOptions};
///
/// fn add(runner: Runner, worker: impl Worker) -> Runner {
///     runner.worker_with(worker, WorkerOptions::new().concurrency(64).domain("blue"))
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct WorkerOptions {
    pub(super) concurrency: usize,
    pub(super) domain: Option<String>,
}

impl WorkerOptions {
    /// A concurrency of 16, and no domain.
    pub fn new() -> Self {
        Self { concurrency: 16, domain: None }
    }

    /// How many of the worker's tasks may be under way at once, from 1 to 65,536. A task holds its
    /// slot until its result is delivered.
    pub fn concurrency(mut self, slots: usize) -> Self {
        self.concurrency = slots;
        self
    }

    /// Polls this domain's queue instead of the task type's own.
    pub fn domain(mut self, domain: impl Into<String>) -> Self {
        self.domain = Some(domain.into());
        self
    }
}

impl Default for WorkerOptions {
    fn default() -> Self {
        Self::new()
    }
}
