use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Bytes;

use super::{NewTask, Status, TaskRecord, now_millis};
use crate::Version;

/// Pads ids to the shape of Conductor's UUIDs. The task's position follows, in hexadecimal.
const TASK_ID_PREFIX: &str = "7a5c0000-0000-4000-8000-";
const WORKFLOW_ID_PREFIX: &str = "f10e0000-0000-4000-8000-";

/// How far the scheduled work has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Tasks waiting for a worker.
    pub scheduled: usize,
    /// Tasks that a poll has claimed.
    pub in_progress: usize,
    /// Tasks in a terminal state.
    pub finished: usize,
    /// The time from the first claim to the latest finish.
    pub busy_for: Duration,
}

/// Tasks, their queues and their external payloads. A task is known by its position.
pub(crate) struct Engine {
    pub(super) version: Version,
    pub(super) external_above: usize,
    pub(crate) tasks: Vec<TaskRecord>,
    pub(crate) payloads: HashMap<String, Bytes>,
    queues: HashMap<String, VecDeque<usize>>,
    /// Queue entries that are invisible until a time: callbacks and unacked claims.
    hidden: BTreeMap<usize, Instant>,
    claimed: BTreeSet<usize>,
    finished: usize,
    first_claim: Option<Instant>,
    busy_for: Duration,
}

impl Engine {
    pub(crate) fn new(version: Version, external_above: usize) -> Self {
        Self {
            version,
            external_above,
            tasks: Vec::new(),
            payloads: HashMap::new(),
            queues: HashMap::new(),
            hidden: BTreeMap::new(),
            claimed: BTreeSet::new(),
            finished: 0,
            first_claim: None,
            busy_for: Duration::ZERO,
        }
    }

    pub(crate) fn schedule(&mut self, definition: Arc<NewTask>) -> &mut TaskRecord {
        let index = self.tasks.len();
        let id = format!("{TASK_ID_PREFIX}{index:012x}");
        let workflow_id = format!("{WORKFLOW_ID_PREFIX}{index:012x}");
        let mut task = TaskRecord::scheduled(id, workflow_id, definition);
        if task.definition.input.len() > self.external_above {
            let path = format!("task/input/{index}.json");
            self.payloads.insert(path.clone(), task.definition.input.clone().into());
            task.input_path = Some(path);
        }
        self.tasks.push(task);
        self.enqueue(index);
        &mut self.tasks[index]
    }

    pub(crate) fn find(&self, task_id: &str) -> Option<usize> {
        self.position(task_id, TASK_ID_PREFIX)
    }

    pub(super) fn knows_workflow(&self, workflow_id: &str) -> bool {
        self.position(workflow_id, WORKFLOW_ID_PREFIX).is_some()
    }

    fn position(&self, id: &str, prefix: &str) -> Option<usize> {
        let index = usize::from_str_radix(id.strip_prefix(prefix)?, 16).ok()?;
        (index < self.tasks.len()).then_some(index)
    }

    pub(crate) fn queue_length(&self, queue: &str) -> usize {
        self.queues.get(queue).map_or(0, VecDeque::len)
    }

    /// Claims the next task. Unless it is acked, it is offered again after `unacked_for`.
    pub(crate) fn claim(
        &mut self,
        queue: &str,
        worker_id: Option<&str>,
        unacked_for: Option<Duration>,
    ) -> Option<&TaskRecord> {
        let queue = self.queues.get_mut(queue)?;
        let index = std::iter::from_fn(|| queue.pop_front())
            .find(|&index| !self.tasks[index].status.is_terminal())?;
        self.first_claim.get_or_insert_with(Instant::now);
        self.claimed.insert(index);
        if let Some(timeout) = unacked_for {
            self.hidden.insert(index, Instant::now() + timeout);
        }
        let task = &mut self.tasks[index];
        task.status = Status::InProgress;
        task.worker_id = worker_id.map(str::to_owned);
        task.poll_count += 1;
        task.callback_after_seconds = 0;
        task.update_time = now_millis();
        if task.start_time == 0 {
            task.start_time = task.update_time;
        }
        Some(task)
    }

    pub(crate) fn ack(&mut self, index: usize) -> bool {
        self.claimed.contains(&index) && self.hidden.remove(&index).is_some()
    }

    pub(super) fn hand_back(&mut self, index: usize) {
        self.claimed.remove(&index);
        let task = &mut self.tasks[index];
        if self.version.reschedules_in_progress() {
            task.status = Status::Scheduled;
        }
        let delay = Duration::from_secs(task.callback_after_seconds);
        if let Some(queue) = self.queues.get_mut(&task.queue()) {
            queue.retain(|&queued| queued != index);
        }
        self.hidden.insert(index, Instant::now() + delay);
        self.sweep();
    }

    /// Replaces a task's row with an older copy of it.
    pub(super) fn overwrite(&mut self, index: usize, row: TaskRecord) {
        self.finished -= usize::from(self.tasks[index].status.is_terminal());
        if row.status == Status::InProgress {
            self.claimed.insert(index);
        } else {
            self.claimed.remove(&index);
        }
        self.tasks[index] = row;
    }

    pub(super) fn finish(&mut self, index: usize, status: Status) {
        self.claimed.remove(&index);
        self.hidden.remove(&index);
        self.finished += 1;
        self.busy_for = self.first_claim.map_or(Duration::ZERO, |start| start.elapsed());
        let task = &mut self.tasks[index];
        task.status = status;
        task.end_time = now_millis();
        if matches!(status, Status::Failed | Status::TimedOut)
            && task.retry_count < task.definition.retries
        {
            let failed = task.clone();
            let retry = self.schedule(failed.definition);
            retry.workflow_id = failed.workflow_id;
            retry.retry_count = failed.retry_count + 1;
            retry.retried_task_id = Some(failed.id);
            retry.reason = failed.reason;
        }
    }

    /// Does what the passing of time does: shows hidden entries and ends expired leases.
    pub(crate) fn sweep(&mut self) {
        let now = Instant::now();
        let due = self.hidden.iter().filter(|(_, at)| **at <= now);
        for index in due.map(|(index, _)| *index).collect::<Vec<_>>() {
            self.hidden.remove(&index);
            self.enqueue(index);
        }
        let now = now_millis();
        self.time_out(|task| {
            let lease = task.definition.response_timeout_seconds * 1000;
            lease > 0 && now > task.update_time + lease
        });
    }

    pub(crate) fn time_out(&mut self, expired: impl Fn(&TaskRecord) -> bool) {
        let claimed = self.claimed.iter().copied();
        for index in claimed.filter(|&index| expired(&self.tasks[index])).collect::<Vec<_>>() {
            self.finish(index, Status::TimedOut);
        }
    }

    pub(crate) fn progress(&self) -> Progress {
        Progress {
            scheduled: self.tasks.len() - self.claimed.len() - self.finished,
            in_progress: self.claimed.len(),
            finished: self.finished,
            busy_for: self.busy_for,
        }
    }

    fn enqueue(&mut self, index: usize) {
        self.queues.entry(self.tasks[index].queue()).or_default().push_back(index);
    }
}
