use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use crate::error_chain::describe;
use crate::{Client, Task};

/// Leases are whole seconds long, so this is fine enough for the shortest.
const CHECK_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone)]
struct Lease {
    task_id: String,
    workflow_id: String,
    /// A third of the lease, so that one extension can fail entirely.
    period: Duration,
    extended: Instant,
}

/// The leases of all claimed tasks.
///
/// One keeper extends them all. A quick task then costs no timer and no spawn, and a task that
/// keeps its thread busy does not hold up its own extension.
#[derive(Clone)]
pub(super) struct Leases(Arc<Registry>);

struct Registry {
    is_enabled: bool,
    next_key: AtomicU64,
    held: Mutex<BTreeMap<u64, Lease>>,
}

/// Has a lease extended for as long as it lives.
pub(super) struct LeaseGuard {
    leases: Leases,
    key: u64,
}

impl Leases {
    pub(super) fn new(is_enabled: bool) -> Self {
        Self(Arc::new(Registry { is_enabled, next_key: AtomicU64::new(0), held: Mutex::default() }))
    }

    pub(super) fn hold(&self, task: &Task) -> Option<LeaseGuard> {
        let seconds = u64::try_from(task.response_timeout_seconds).ok();
        let seconds = seconds.filter(|&seconds| seconds > 0 && self.0.is_enabled)?;
        let lease = Lease {
            task_id: task.task_id.clone(),
            workflow_id: task.workflow_instance_id.clone(),
            period: Duration::from_secs(seconds) / 3,
            extended: Instant::now(),
        };
        let key = self.0.next_key.fetch_add(1, Ordering::Relaxed);
        self.held().insert(key, lease);
        Some(LeaseGuard { leases: self.clone(), key })
    }

    /// Extends leases as they fall due, until dropped.
    pub(super) async fn keep(self, client: Client) {
        let mut extensions = JoinSet::new();
        loop {
            sleep(CHECK_EVERY).await;
            while extensions.try_join_next().is_some() {}
            let now = Instant::now();
            for (&key, lease) in self.held().iter_mut() {
                if now.duration_since(lease.extended) >= lease.period {
                    lease.extended = now;
                    extensions.spawn(self.clone().extend(client.clone(), key, lease.clone()));
                }
            }
        }
    }

    async fn extend(self, client: Client, key: u64, lease: Lease) {
        let Lease { task_id, workflow_id, period, .. } = lease;
        match client.extend_lease(&task_id, &workflow_id, period * 2).await {
            Ok(()) => {}
            Err(error) if error.is_not_found() => {
                self.held().remove(&key);
                tracing::warn!(
                    task_id,
                    "cannot extend the lease: the server is older than 3.10.7 or has lost the task"
                );
            }
            Err(error) => {
                tracing::warn!(task_id, error = describe(&error), "could not extend the lease");
            }
        }
    }

    fn held(&self) -> MutexGuard<'_, BTreeMap<u64, Lease>> {
        self.0.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for LeaseGuard {
    fn drop(&mut self) {
        self.leases.held().remove(&self.key);
    }
}
