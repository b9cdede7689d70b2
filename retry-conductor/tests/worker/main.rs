//! The worker, driven through its public API against the test server.

mod auth;
mod child;
mod delivery;
mod environment;
mod example;
mod exit;
mod failures;
mod fault_run;
mod gateway;
mod harness;
mod lease_races;
mod leases;
mod payloads;
mod polling;
mod proxies;
mod refusals;
mod secrecy;
mod settings;
mod shutdown;
mod slots;
mod stored;
mod tls;
mod transport;
mod versions;
