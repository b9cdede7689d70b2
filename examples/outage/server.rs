//! A server that meets an incident.

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// How long a reply takes.
const LATENCY: f64 = 0.01;

/// What goes wrong.
#[derive(Clone, Copy, Debug)]
pub enum Incident {
    /// Every request fails, for this many seconds.
    Down(f64),
    /// This share of the requests fails at random, for 60 s.
    Flaky(f64),
    /// What exceeds 60% of the usual rate is refused at once, for 10 s.
    RateLimit,
    /// Requests wait in one queue, even abandoned ones. The capacity of 1.25 times the usual rate
    /// falls to 30% of that for 10 s.
    Collapse,
    /// No request is answered, for 10 s.
    Hang,
    /// A fifth of the requests are never answered, for 60 s.
    BadReplica,
    /// The server is down for 2 s in every 4, for 60 s.
    Flapping,
    /// One call in 20 always fails, and a tenth of the other requests fail at random, for 60 s.
    BadKey,
}

impl Incident {
    /// When it happens, in seconds from the start of a run.
    pub fn window(self) -> Range<f64> {
        let length = match self {
            Self::Down(seconds) => seconds,
            Self::RateLimit | Self::Collapse | Self::Hang => 10.0,
            Self::Flaky(_) | Self::Flapping | Self::BadKey | Self::BadReplica => 60.0,
        };
        10.0..10.0 + length
    }
}

pub struct Server {
    incident: Incident,
    /// The usual calls per second.
    rate: f64,
    random: Xoshiro256PlusPlus,
    /// When the queue, or the rate limiter, is next free.
    free_at: f64,
}

impl Server {
    pub fn new(incident: Incident, rate: f64, seed: u64) -> Self {
        Self { incident, rate, random: Xoshiro256PlusPlus::seed_from_u64(!seed), free_at: 0.0 }
    }

    /// Whether no number of retries can save this call.
    pub fn is_hopeless(&self, call: u64, now: f64) -> bool {
        matches!(self.incident, Incident::BadKey)
            && call.is_multiple_of(20)
            && self.incident.window().contains(&now)
    }

    /// The answer to a request of `call` that arrives at `now`, and how long it takes.
    pub fn answer(&mut self, call: u64, now: f64) -> (Duration, io::Result<()>) {
        let window = self.incident.window();
        let refused = |fails: bool| fails.then_some(ErrorKind::ConnectionRefused);
        let (takes, error) = match self.incident {
            Incident::Collapse => {
                let start = self.free_at.max(now);
                let capacity = self.rate * 1.25 * if window.contains(&start) { 0.3 } else { 1.0 };
                self.free_at = start + capacity.recip();
                (self.free_at - now + LATENCY, None)
            }
            _ if !window.contains(&now) => (LATENCY, None),
            Incident::Down(_) => (LATENCY, refused(true)),
            Incident::Flaky(share) => (LATENCY, refused(self.random.random_bool(share))),
            Incident::Flapping => (LATENCY, refused((now - window.start) % 4.0 < 2.0)),
            Incident::BadKey => {
                (LATENCY, refused(self.is_hopeless(call, now) || self.random.random_bool(0.1)))
            }
            Incident::BadReplica if self.random.random_bool(0.8) => (LATENCY, None),
            Incident::Hang | Incident::BadReplica => (60.0, refused(true)),
            Incident::RateLimit => {
                // A token bucket with a burst of a tenth of a second.
                let start = self.free_at.max(now - 0.1);
                if start > now {
                    (0.0, Some(ErrorKind::QuotaExceeded))
                } else {
                    self.free_at = start + (self.rate * 0.6).recip();
                    (LATENCY, None)
                }
            }
        };
        (Duration::from_secs_f64(takes), error.map_or(Ok(()), |kind| Err(kind.into())))
    }
}
