//! A simulated server, whose replies take a random time on tokio's clock.

use std::f64::consts::TAU;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tokio::time::{Instant, sleep};

use crate::contenders::Backend;

/// The sigma of the logarithm of a usual reply's time.
const SPREAD: f64 = 0.25;
const SLOW_SHARE: f64 = 0.02;
const SLOW_FACTOR: f64 = 100.0;

#[derive(Clone)]
pub struct Server(Arc<Mutex<State>>);

pub struct State {
    pub median: Duration,
    /// When each copy of each request arrived.
    pub arrivals: Vec<Vec<Instant>>,
    random: Xoshiro256PlusPlus,
}

impl Server {
    pub fn new(seed: u64) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self(Arc::new(Mutex::new(State { median: Duration::ZERO, arrivals: Vec::new(), random })))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("nothing panics with the lock")
    }
}

impl State {
    fn arrive(&mut self, request: usize) -> Duration {
        self.arrivals.resize(self.arrivals.len().max(request + 1), Vec::new());
        self.arrivals[request].push(Instant::now());
        let [radius, angle, luck]: [f64; 3] = self.random.random();
        let normal = (-2.0 * (1.0 - radius).ln()).sqrt() * (TAU * angle).cos();
        let factor = if luck < SLOW_SHARE { SLOW_FACTOR } else { 1.0 };
        self.median.mul_f64((SPREAD * normal).exp() * factor)
    }
}

impl Backend for Server {
    fn answer(&self, request: usize) -> impl Future<Output = io::Result<()>> + Send + use<> {
        let server = self.clone();
        async move {
            let takes = server.state().arrive(request);
            sleep(takes).await;
            Ok(())
        }
    }
}
