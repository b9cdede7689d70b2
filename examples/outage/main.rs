//! A server's capacity falls for ten seconds, in virtual time, under four policies.
//!
//! `cargo run --example outage` draws the charts in the terminal, and with a file name it also
//! writes them as SVG.

mod chart;
#[expect(dead_code, reason = "the benchmark and the tests use the other incidents")]
mod server;
mod simulation;

use method_retry::RetryBudget;

use server::Incident;
use simulation::{client, schedule};

const INCIDENT: Incident = Incident::Collapse;
const RATE: f64 = 500.0;

fn main() -> std::io::Result<()> {
    let policies = [
        ("No retries", schedule(1)),
        ("Backoff alone", schedule(10)),
        ("A budget", schedule(10).budget(RetryBudget::default())),
        ("A budget with its breaker", schedule(10).budget(RetryBudget::default().with_breaker())),
    ];
    let mut runs = Vec::new();
    for (name, policy) in policies {
        runs.push((name, simulation::run(INCIDENT, RATE, 1, || client(policy))?));
    }
    let window = INCIDENT.window();
    let setting = format!(
        "{RATE} calls a second. From {} s to {} s the server has 30% of its capacity.",
        window.start, window.end
    );
    print!("{}", chart::text(&setting, &runs));
    match std::env::args_os().nth(1) {
        Some(path) => std::fs::write(path, chart::svg(&setting, &runs)),
        None => Ok(()),
    }
}
