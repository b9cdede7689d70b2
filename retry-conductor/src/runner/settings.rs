//! A worker's settings: those of its code, under those of the environment.

use std::time::Duration;

use super::WorkerOptions;
use super::run::Run;
use crate::client::Queue;
use crate::environment::{Unit, Variable, find};
use crate::{InvalidSetting, Worker};

/// Each slot may hold a connection, and there are no more ports than this.
const MOST_SLOTS: usize = 65_536;
/// The server answers 400 to a longer one.
const LONGEST_POLL: Duration = Duration::from_secs(5);

pub(super) struct Settings {
    pub(super) queue: Queue,
    pub(super) concurrency: usize,
    pub(super) poll_count: usize,
    pub(super) polling_interval: Duration,
    pub(super) extend_leases: bool,
    /// Whether the environment pauses the worker for the whole run.
    pub(super) is_paused: bool,
}

impl Settings {
    pub(super) fn new(
        worker: &impl Worker,
        options: WorkerOptions,
        run: &Run,
    ) -> Result<Self, InvalidSetting> {
        let task_type = worker.task_def_name();
        let variable =
            |properties| if run.read_env { variable(task_type, properties) } else { Ok(None) };
        let text = |properties| Ok(variable(properties)?.map(|variable| variable.text));
        let millis = |variable: &Variable| variable.duration(Unit::Milliseconds);
        let concurrency = variable(&["THREAD_COUNT", "CONCURRENCY"])?;
        let poll_timeout = variable(&["POLL_TIMEOUT"])?;
        let interval = variable(&["POLL_INTERVAL", "POLL_INTERVAL_MILLIS", "POLLING_INTERVAL"])?;
        let extend_leases = variable(&["LEASE_EXTEND_ENABLED"])?;
        let settings = Self {
            queue: Queue {
                task_type: task_type.to_owned(),
                domain: text(&["DOMAIN"])?.or(options.domain),
                worker_id: text(&["WORKER_ID"])?.unwrap_or_else(|| worker.identity()),
                long_poll_timeout: poll_timeout
                    .as_ref()
                    .map_or(Ok(worker.long_poll_timeout()), millis)?,
            },
            concurrency: concurrency.as_ref().map_or(Ok(options.concurrency), Variable::count)?,
            poll_count: worker.poll_count(),
            polling_interval: interval.as_ref().map_or(Ok(worker.polling_interval()), millis)?,
            extend_leases: extend_leases.as_ref().map_or(Ok(run.extend_leases), Variable::flag)?,
            is_paused: variable(&["PAUSED"])?.as_ref().map_or(Ok(false), Variable::flag)?,
        };

        let invalid = |setting, variable: Option<Variable>, problem: &str| {
            let in_code = || format!("{setting} of worker {task_type:?}");
            Err(InvalidSetting::new(
                variable.map_or_else(in_code, |variable| variable.name),
                problem,
            ))
        };
        let queue = &settings.queue;
        if !(1..=MOST_SLOTS).contains(&settings.concurrency) {
            let problem = format!("{} is not from 1 to {MOST_SLOTS}", settings.concurrency);
            return invalid("concurrency", concurrency, &problem);
        }
        if settings.poll_count == 0 {
            return invalid("poll_count", None, "it must be at least 1");
        }
        if queue.domain.as_deref() == Some("") {
            return invalid("domain", None, "it is empty; leave it unset for no domain");
        }
        if queue.long_poll_timeout > LONGEST_POLL {
            return invalid("long_poll_timeout", poll_timeout, "Conductor allows at most 5 s");
        }
        if run.client.poll_attempt_timeout().is_some_and(|cut| cut <= queue.long_poll_timeout) {
            let problem = "poll_retry would cut the poll first, and strand its tasks";
            return invalid("long_poll_timeout", poll_timeout, problem);
        }
        if let Err(problem) = run.client.check_queue(queue) {
            return invalid("task_def_name", None, &problem.to_string());
        }
        if settings.is_paused {
            tracing::warn!(task_type, "the environment pauses this worker");
        }
        Ok(settings)
    }
}

/// A worker's own variable, or else the one for all workers.
fn variable(task_type: &str, properties: &[&str]) -> Result<Option<Variable>, InvalidSetting> {
    let scopes = [&format!("{task_type}_"), "ALL_", ""];
    let names = scopes.iter().flat_map(|scope| {
        properties.iter().map(move |property| format!("CONDUCTOR_WORKER_{scope}{property}"))
    });
    find(&names.collect::<Vec<_>>())
}
