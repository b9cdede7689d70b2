use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::engine::Engine;
use crate::state::{Shared, lock};
use crate::wire::{self, Identity, Tls};
use crate::{Exchange, Fault, NewTask, Options, Progress, Route, TaskRecord};

const TICK: Duration = Duration::from_millis(10);
/// Long enough for a loaded machine, short enough that a stuck test ends.
const PATIENCE: Duration = Duration::from_secs(120);

/// A running server. Dropping it stops it.
pub struct TestServer {
    shared: Arc<Shared>,
    pub(crate) address: SocketAddr,
    tls: Option<Tls>,
    _background: JoinSet<()>,
}

impl TestServer {
    /// Starts a server on a free loopback port.
    ///
    /// # Panics
    ///
    /// If there is no such port.
    pub async fn start(options: impl Into<Options>) -> Self {
        let options = options.into();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.expect("a free port");
        let address = listener.local_addr().expect("a bound socket has an address");
        let tls = options.tls.then(|| Tls::new(options.client_certificate).expect("certificates"));
        let shared = Arc::new(Shared {
            origin: format!("{}://{address}", if options.tls { "https" } else { "http" }),
            engine: Mutex::new(Engine::new(options.version, options.external_above)),
            options,
            tokens: Mutex::default(),
            faults: Mutex::default(),
            exchanges: Mutex::default(),
            connections: Mutex::default(),
            connections_accepted: AtomicUsize::new(0),
        });
        let mut background = JoinSet::new();
        let acceptor = tls.as_ref().map(|tls| tls.acceptor.clone());
        background.spawn(wire::accept(listener, acceptor, shared.clone()));
        let swept = shared.clone();
        background.spawn(async move {
            loop {
                tokio::time::sleep(TICK).await;
                swept.engine().sweep();
            }
        });
        Self { shared, address, tls, _background: background }
    }

    /// The base URL for a client.
    #[must_use]
    pub fn url(&self) -> String {
        format!("{}/api", self.shared.origin)
    }

    /// The certificate to trust, as PEM, if the server speaks TLS.
    #[must_use]
    pub fn certificate(&self) -> Option<&str> {
        self.tls.as_ref().map(|tls| &*tls.certificate)
    }

    /// The client certificate that it accepts, if the server speaks TLS.
    #[must_use]
    pub fn client_identity(&self) -> Option<&Identity> {
        self.tls.as_ref().map(|tls| &tls.client)
    }

    /// Schedules a task and gives its id.
    #[expect(clippy::must_use_candidate, reason = "most callers need no id")]
    pub fn schedule(&self, task: NewTask) -> String {
        self.shared.engine().schedule(Arc::new(task)).id.clone()
    }

    /// Schedules many tasks of one kind.
    pub fn schedule_copies(&self, count: usize, task: NewTask) {
        let task = Arc::new(task);
        let mut engine = self.shared.engine();
        for _ in 0..count {
            engine.schedule(task.clone());
        }
    }

    /// The task with this id.
    ///
    /// # Panics
    ///
    /// If there is none.
    #[must_use]
    pub fn task(&self, id: &str) -> TaskRecord {
        let engine = self.shared.engine();
        engine.tasks[engine.find(id).expect("a known task")].clone()
    }

    /// Every task, in the order of scheduling.
    #[must_use]
    pub fn tasks(&self) -> Vec<TaskRecord> {
        self.shared.engine().tasks.clone()
    }

    /// The JSON at a path of the external storage.
    #[must_use]
    pub fn payload(&self, path: &str) -> Option<Value> {
        serde_json::from_slice(self.shared.engine().payloads.get(path)?).ok()
    }

    /// How far the work has come.
    #[must_use]
    pub fn progress(&self) -> Progress {
        self.shared.engine().progress()
    }

    /// Times out every claimed task now, as if its lease had run out.
    pub fn expire_leases(&self) {
        self.shared.engine().time_out(|_| true);
    }

    /// The requests of one kind so far.
    #[must_use]
    pub fn exchanges(&self, route: Route) -> Vec<Exchange> {
        let exchanges = lock(&self.shared.exchanges);
        exchanges.iter().filter(|exchange| exchange.route == route).cloned().collect()
    }

    /// How many connections clients have opened.
    #[must_use]
    pub fn connections(&self) -> usize {
        self.shared.connections_accepted.load(Ordering::Relaxed)
    }

    /// Closes every open connection, as a restart or a keep-alive timeout does.
    pub fn close_connections(&self) {
        lock(&self.shared.connections).abort_all();
    }

    /// Makes the next requests of a kind meet these faults, one each.
    pub fn fail_next(&self, route: Route, faults: impl IntoIterator<Item = Fault>) {
        lock(&self.shared.faults).once.extend(faults.into_iter().map(|fault| (route, fault)));
    }

    /// Makes every request of a kind meet this fault.
    pub fn fail_always(&self, route: Route, fault: Fault) {
        lock(&self.shared.faults).always.push((route, fault));
    }

    /// Has a gateway answer every request with this fault in the server's place, until `None`.
    pub fn gateway(&self, answer: Option<Fault>) {
        lock(&self.shared.faults).gateway = answer;
    }

    /// Makes the share `rate` of all requests meet one of these faults.
    pub fn fail_randomly(&self, seed: u64, rate: f64, faults: Vec<Fault>) {
        lock(&self.shared.faults).random = Some((fastrand::Rng::with_seed(seed), rate, faults));
    }

    /// Waits for a condition.
    ///
    /// # Panics
    ///
    /// If it does not hold and no task has finished for two minutes.
    pub async fn until(&self, condition: impl Fn(&Self) -> bool) {
        let (mut finished, mut since) = (0, Instant::now());
        while !condition(self) {
            let progress = self.progress();
            if progress.finished > finished {
                (finished, since) = (progress.finished, Instant::now());
            }
            assert!(since.elapsed() < PATIENCE, "still waiting, at {progress:?}");
            tokio::time::sleep(TICK).await;
        }
    }

    /// Waits until every task is in a terminal state.
    pub async fn until_finished(&self) {
        self.until(|server| {
            matches!(server.progress(), Progress { scheduled: 0, in_progress: 0, .. })
        })
        .await;
    }
}

impl Drop for TestServer {
    fn drop(&mut self) {
        self.close_connections();
    }
}
