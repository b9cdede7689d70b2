//! The incidents, and how the clients are arranged in each.

use std::io;
use std::sync::Arc;

use crate::contenders::{AWS, BACKON};
use crate::server::Incident::{
    self, BadKey, BadReplica, Collapse, Down, Flaky, Flapping, Hang, RateLimit,
};
use crate::simulation::{Client, Reply, Request};

/// Makes a client that makes at most this many attempts. Each has a budget or breaker of its own.
pub type MakeClient = fn(u32) -> Client;

#[derive(Clone, Copy)]
pub enum Arrangement {
    One,
    /// The calls are spread over this many processes.
    Processes(u64),
    /// Each call passes through three services, which drop a request that is abandoned, or else
    /// finish it.
    ThreeTiers {
        finish_abandoned: bool,
    },
}

pub struct Table {
    pub title: &'static str,
    pub rate: f64,
    pub attempts: u32,
    pub arrangement: Arrangement,
    /// The contenders that take too long to simulate here.
    pub left_out: &'static [&'static str],
    pub incidents: &'static [(&'static str, Incident)],
}

const USUAL: &[(&str, Incident)] = &[
    ("Blip", Down(2.0)),
    ("Outage", Down(10.0)),
    ("Flaky", Flaky(0.2)),
    ("Very flaky", Flaky(0.4)),
    ("Rate limit", RateLimit),
    ("Collapse", Collapse),
];

const BASE: Table = Table {
    left_out: &[AWS],
    title: "500 calls a second",
    rate: 500.0,
    attempts: 10,
    arrangement: Arrangement::One,
    incidents: USUAL,
};

pub const TABLES: &[Table] = &[
    Table { left_out: &[], ..BASE },
    Table {
        title: "Other incidents",
        left_out: &[],
        incidents: &[
            ("Hang", Hang),
            ("Bad replica", BadReplica),
            ("Flapping", Flapping),
            ("Bad key", BadKey),
        ],
        ..BASE
    },
    Table { title: "5 calls a second", rate: 5.0, ..BASE },
    Table { title: "50 calls a second", rate: 50.0, ..BASE },
    Table { title: "5,000 calls a second", rate: 5000.0, ..BASE },
    Table { title: "3 attempts", attempts: 3, ..BASE },
    Table { title: "100 processes", arrangement: Arrangement::Processes(100), ..BASE },
    Table {
        title: "Three tiers",
        arrangement: Arrangement::ThreeTiers { finish_abandoned: false },
        ..BASE
    },
    Table {
        title: "Three tiers that finish abandoned work",
        arrangement: Arrangement::ThreeTiers { finish_abandoned: true },
        left_out: &[AWS, BACKON],
        ..BASE
    },
];

impl Table {
    pub fn client(&self, make: MakeClient) -> Client {
        match self.arrangement {
            Arrangement::One => make(self.attempts),
            Arrangement::Processes(count) => {
                let clients: Vec<_> = (0..count).map(|_| make(self.attempts)).collect();
                // Scrambled, so that each process's calls arrive at random too.
                let pick = move |call: u64| {
                    (call.wrapping_mul(0x9E37_79B9_7F4A_7C15).swap_bytes()) % count
                };
                Arc::new(move |call, send| {
                    clients[usize::try_from(pick(call)).unwrap_or(0)](call, send)
                })
            }
            Arrangement::ThreeTiers { finish_abandoned } => {
                let remote = move |client, call, send| remote(client, call, send, finish_abandoned);
                let [top, middle, bottom] = [(); 3].map(|()| make(self.attempts));
                Arc::new(move |call, send| {
                    top(
                        call,
                        remote(
                            middle.clone(),
                            !call,
                            remote(bottom.clone(), call.reverse_bits(), send),
                        ),
                    )
                })
            }
        }
    }
}

/// A request to a service that makes a call of its own.
fn remote(client: Client, call: u64, send: Request, finish_abandoned: bool) -> Request {
    Arc::new(move || -> Reply {
        let reply = client(call, send.clone());
        if !finish_abandoned {
            return reply;
        }
        let task = tokio::spawn(reply);
        Box::pin(async { task.await.map_err(io::Error::other)? })
    })
}
