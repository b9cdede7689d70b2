//! Ten thousand clients meet an outage, in virtual time, under three policies.
//!
//! `cargo run --example outage` draws the charts in the terminal, and with a file name it also
//! writes them as SVG.

mod chart;
mod simulation;

use std::time::Duration;

use method_retry::{Jitter, RetryBudget, RetryOptions};

fn main() -> std::io::Result<()> {
    let plain = RetryOptions::builder()
        .initial_interval(Duration::from_secs(1))
        .maximum_interval(Duration::from_secs(8));
    let jitter = plain.clone().jitter(Jitter::Full);
    let budget = jitter.clone().budget(RetryBudget::default());
    let runs = [
        simulation::run("Plain backoff", &plain)?,
        simulation::run("Jitter", &jitter)?,
        simulation::run("Jitter and a budget", &budget)?,
    ];
    print!("{}", chart::text(&runs));
    match std::env::args_os().nth(1) {
        Some(path) => std::fs::write(path, chart::svg(&runs)),
        None => Ok(()),
    }
}
