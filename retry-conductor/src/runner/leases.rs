use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::error_chain::describe;
use crate::lease::Lease;
use crate::{Client, Task};

/// Leases are whole seconds long, so this is fine enough for the shortest.
const CHECK_EVERY: Duration = Duration::from_millis(100);

/// The leases of all claimed tasks.
///
/// One keeper extends them all. A quick task then costs no timer and no spawn, and a task that
/// keeps its thread busy does not hold up its own extension.
#[derive(Clone, Default)]
pub(super) struct Leases(Arc<Registry>);

#[derive(Default)]
struct Registry {
    next_key: AtomicU64,
    held: Mutex<BTreeMap<u64, Entry>>,
}

struct Entry {
    lease: Arc<Lease>,
    extended: Instant,
}

/// Has a lease extended for as long as it lives.
pub(super) struct LeaseGuard {
    pub(super) lease: Arc<Lease>,
    leases: Leases,
    key: u64,
}

impl Leases {
    pub(super) fn hold(&self, task: &Task) -> Option<LeaseGuard> {
        let lease = Arc::new(Lease::of(task)?);
        let key = self.0.next_key.fetch_add(1, Ordering::Relaxed);
        let entry = Entry { lease: lease.clone(), extended: Instant::now() };
        self.held().insert(key, entry);
        Some(LeaseGuard { lease, leases: self.clone(), key })
    }

    /// Extends leases as they fall due, until dropped. Extensions under way then run to their end.
    pub(super) async fn keep(self, client: Client) {
        loop {
            sleep(CHECK_EVERY).await;
            let now = Instant::now();
            for Entry { lease, extended } in self.held().values_mut() {
                if now.duration_since(*extended) >= lease.period && !lease.has_ended() {
                    *extended = now;
                    tokio::spawn(extend(client.clone(), lease.clone()));
                }
            }
        }
    }

    fn held(&self) -> MutexGuard<'_, BTreeMap<u64, Entry>> {
        self.0.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn extend(client: Client, lease: Arc<Lease>) {
    let task_id = &lease.task_id;
    match client.extend_lease(&lease).await {
        Ok(()) => {}
        Err(error) if error.is_not_found() => {
            lease.end();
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

impl Drop for LeaseGuard {
    fn drop(&mut self) {
        self.lease.end();
        self.leases.held().remove(&self.key);
    }
}
