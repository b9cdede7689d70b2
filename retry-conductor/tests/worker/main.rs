//! The worker, driven through its public API against the test server.

mod auth;
mod delivery;
mod example;
mod failures;
mod fault_run;
mod harness;
mod leases;
mod payloads;
mod polling;
mod secrecy;
mod settings;
mod shutdown;
mod slots;
mod transport;
mod versions;
