//! Draws what the `retry:` section of a YAML file will do:
//! `cargo run --example explain --features yaml -- examples/connector.yml`

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use method_retry::{Decision, Jitter, RetryOptions, RetryPolicy, RetrySettings, ScheduledAttempt};

const ROWS: usize = 20;
const COLUMNS: u128 = 48;

fn main() -> ExitCode {
    match read() {
        Ok(policy) => {
            explain(&policy);
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn read() -> Result<RetryPolicy> {
    let path =
        std::env::args_os().nth(1).context("give a YAML file that has a `retry:` section")?;
    let name = || path.display().to_string();
    let file = std::fs::read_to_string(&path).with_context(name)?;
    let options = RetryOptions::from(RetrySettings::from_yaml(&file).with_context(name)?);
    Ok(options.to_builder().validate_build_with_defaults()?)
}

fn explain(policy: &RetryPolicy) {
    println!("{policy}\n\nIf every attempt fails at once (| attempt, · wait):");
    draw(policy, Duration::ZERO);
    if policy.attempt_timeout().or(policy.total_timeout()).is_some() {
        println!("\nIf every attempt hangs until it is cut (█ attempt, · wait):");
        draw(policy, Duration::MAX);
    }
    if policy.jitter() != Jitter::None {
        println!("\nJitter shortens each wait, so a real call may fit in more attempts.");
    }
    match policy.worst_case() {
        Some(total) => println!("\nWorst-case total: {total:?}"),
        None => {
            println!("\nWorst-case total: unlimited, because nothing cuts an attempt that hangs");
        }
    }
}

fn draw(policy: &RetryPolicy, attempt_takes: Duration) {
    let attempts: Vec<_> = policy.timeline(attempt_takes).take(ROWS).collect();
    let next_start = |attempt: &ScheduledAttempt| match attempt.then {
        Decision::Wait(wait) => attempt.end.saturating_add(wait),
        Decision::Stop(_) => attempt.end,
    };
    let span = attempts.iter().map(next_start).max().unwrap_or_default();
    let column = |time: Duration| time.as_nanos() * (COLUMNS - 1) / span.as_nanos().max(1);

    for attempt in &attempts {
        let (start, end) = (column(attempt.start), column(attempt.end));
        let bar: String = (0..COLUMNS)
            .map(|at| match at {
                _ if at < start => ' ',
                _ if at <= end && attempt_takes.is_zero() => '|',
                _ if at <= end => '█',
                _ if at <= column(next_start(attempt)) => '·',
                _ => ' ',
            })
            .collect();
        let cut = attempt.timeout.filter(|_| !attempt_takes.is_zero());
        let cut = cut.map(|timeout| format!(", cut after {timeout:?}")).unwrap_or_default();
        let then = match attempt.then {
            Decision::Wait(wait) => format!("wait {wait:?}"),
            Decision::Stop(reason) => format!("stop at {:?}: {reason}", attempt.end),
        };
        println!("{:>3} {bar} at {:?}{cut}, {then}", attempt.number, attempt.start);
    }
    if attempts.last().is_some_and(|last| matches!(last.then, Decision::Wait(_))) {
        println!("    … and so on, past the {ROWS} attempts shown");
    }
}
