//! The clients and the server.
//!
//! Each client calls once every ten seconds. The crash breaks every connection, so all of them
//! call again at that instant. Once the server is back, it serves only what fits its capacity.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use method_retry::{ApplicationFailure, RetryOptions, RetryOptionsBuilder, retry};
use tokio::time::{Instant, sleep_until};

pub const CLIENTS: u64 = 10_000;
pub const SECONDS: usize = 90;
pub const OUTAGE: Range<usize> = 10..20;
/// Requests per second, granted a tenth of a second at a time.
pub const CAPACITY: u32 = 2_000;
const PERIOD: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Run {
    pub name: &'static str,
    /// Requests that arrived in each second.
    pub load: [u32; SECONDS],
    pub served: [u32; SECONDS],
    pub given_up: u32,
}

impl Run {
    /// The second from which the server refuses nothing.
    pub fn recovered_at(&self) -> Option<usize> {
        let last_refusal = (0..SECONDS).rfind(|&second| self.load[second] > self.served[second]);
        Some(last_refusal.map_or(0, |second| second + 1)).filter(|&second| second + 10 < SECONDS)
    }
}

struct Server {
    began: Instant,
    run: Run,
    tenth: u128,
    served_this_tenth: u32,
}

impl Server {
    fn handle(&mut self) -> Result<(), ApplicationFailure> {
        let elapsed = self.began.elapsed();
        let second = usize::try_from(elapsed.as_secs()).unwrap_or(SECONDS);
        if second >= SECONDS {
            return Ok(());
        }
        if self.tenth != elapsed.as_millis() / 100 {
            (self.tenth, self.served_this_tenth) = (elapsed.as_millis() / 100, 0);
        }
        self.run.load[second] += 1;
        if OUTAGE.contains(&second) || self.served_this_tenth == CAPACITY / 10 {
            return Err(ApplicationFailure::new("Unavailable", "try later"));
        }
        self.served_this_tenth += 1;
        self.run.served[second] += 1;
        Ok(())
    }
}

async fn client(id: u64, server: Arc<Mutex<Server>>, options: RetryOptions) {
    let began = server.lock().unwrap().began;
    let crash = began + Duration::from_secs(OUTAGE.start as u64);
    let mut turn = began + Duration::from_millis(id);
    loop {
        let now = Instant::now();
        sleep_until(if now < crash { turn.min(crash) } else { turn }).await;
        if retry(&options, || async { server.lock().unwrap().handle() }).await.is_err() {
            server.lock().unwrap().run.given_up += 1;
        }
        while turn <= Instant::now() {
            turn += PERIOD;
        }
    }
}

pub fn run(name: &'static str, policy: &RetryOptionsBuilder) -> std::io::Result<Run> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    Ok(runtime.enable_time().start_paused(true).build()?.block_on(async {
        let began = Instant::now();
        let run = Run { name, load: [0; SECONDS], served: [0; SECONDS], given_up: 0 };
        let server = Arc::new(Mutex::new(Server { began, run, tenth: 0, served_this_tenth: 0 }));
        for id in 0..CLIENTS {
            // A seed for each client makes the picture repeatable.
            tokio::spawn(client(id, server.clone(), policy.clone().jitter_seed(id).build()));
        }
        sleep_until(began + Duration::from_secs(SECONDS as u64)).await;
        server.lock().unwrap().run.clone()
    }))
}
