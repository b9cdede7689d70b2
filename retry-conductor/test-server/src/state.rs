use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::task::JoinSet;

use crate::engine::Engine;
use crate::faults::FaultPlan;
use crate::{Exchange, Options};

/// What the routes, the connections and the test share.
pub(crate) struct Shared {
    pub(crate) options: Options,
    pub(crate) origin: String,
    pub(crate) engine: Mutex<Engine>,
    /// The uses left of each token issued so far.
    pub(crate) tokens: Mutex<Vec<u64>>,
    pub(crate) faults: Mutex<FaultPlan>,
    pub(crate) exchanges: Mutex<Vec<Exchange>>,
    pub(crate) connections: Mutex<JoinSet<()>>,
    pub(crate) connections_accepted: AtomicUsize,
}

impl Shared {
    pub(crate) fn engine(&self) -> MutexGuard<'_, Engine> {
        lock(&self.engine)
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
