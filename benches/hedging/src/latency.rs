//! What hedging does to the tail and to the load, under a paused clock.

#![expect(clippy::cast_precision_loss, reason = "the counts are small")]

use std::time::Duration;

use anyhow::Result;
use tick::ClockControl;
use tokio::runtime::{Builder, Runtime};
use tokio::time::{Instant, sleep};

use crate::contenders::{Contender, Trial};
use crate::server::Server;

const SEEDS: u64 = 5;
const WARM_UP: usize = 2000;

/// A median latency in milliseconds for the warm-up, and another for the `calls` after it.
#[derive(Clone, Copy)]
struct Case {
    before: u64,
    after: u64,
    calls: usize,
}

const TAIL: Case = Case { before: 10, after: 10, calls: 10_000 };
const ALL_SLOW: Case = Case { before: 10, after: 1000, calls: 2000 };
const UP: Case = Case { before: 10, after: 100, calls: 3000 };
const DOWN: Case = Case { before: 100, after: 10, calls: 3000 };

struct Simulation<'a> {
    case: Case,
    server: &'a Server,
    runtime: &'a Runtime,
}

impl Trial for Simulation<'_> {
    /// How long each call took.
    type Output = Vec<Duration>;

    fn run(self, mut client: impl AsyncFnMut(usize) -> bool) -> Vec<Duration> {
        let Self { case, server, runtime } = self;
        let call = |request| {
            let median = if request < WARM_UP { case.before } else { case.after };
            server.state().median = Duration::from_millis(median);
            let began = Instant::now();
            assert!(runtime.block_on(client(request)));
            began.elapsed()
        };
        (0..WARM_UP + case.calls).map(call).collect()
    }
}

struct Outcome {
    p99: Duration,
    /// In percent.
    extra_load: f64,
    /// The calls until a copy's delay had moved with the latency, to within a factor of 1.5.
    followed_after: Option<usize>,
}

fn simulate(contender: Contender, case: Case, seed: u64) -> Result<Outcome> {
    let runtime = Builder::new_current_thread().enable_time().start_paused(true).build()?;
    let (_entered, server, control) = (runtime.enter(), Server::new(seed), ClockControl::new());
    let clock = control.to_clock();
    if contender == Contender::Seatbelt {
        // Its clock is its own, so it is moved in step with tokio's.
        runtime.spawn(async move {
            loop {
                let began = Instant::now();
                sleep(Duration::from_millis(1)).await;
                control.advance(began.elapsed());
            }
        });
    }
    let simulation = Simulation { case, server: &server, runtime: &runtime };
    let mut times = contender.run(&server, &clock, simulation).split_off(WARM_UP);
    times.sort();

    let state = server.state();
    let (before, after) = state.arrivals.split_at(WARM_UP);
    let delay = |copies: &Vec<Instant>| Some((*copies.get(1)? - copies[0]).as_secs_f64());
    let target = before.iter().rev().find_map(delay).unwrap_or(f64::NAN) * case.after as f64
        / case.before as f64;
    let is_near = |delay: f64| (target / 1.5..=target * 1.5).contains(&delay);
    let copies = after.iter().map(Vec::len).sum::<usize>() - case.calls;
    Ok(Outcome {
        p99: times[case.calls * 99 / 100],
        extra_load: 100.0 * copies as f64 / case.calls as f64,
        followed_after: after.iter().position(|copies| delay(copies).is_some_and(is_near)),
    })
}

/// The worst of each figure over the seeds.
fn worst(contender: Contender, case: Case) -> Result<Outcome> {
    (1..SEEDS).try_fold(simulate(contender, case, 0)?, |worst, seed| {
        let next = simulate(contender, case, seed)?;
        Ok(Outcome {
            p99: worst.p99.max(next.p99),
            extra_load: worst.extra_load.max(next.extra_load),
            followed_after: worst.followed_after.zip(next.followed_after).map(|(a, b)| a.max(b)),
        })
    })
}

pub fn print() -> Result<()> {
    println!(
        "| | 2% slow: p99 | More requests | All turn slow: more requests | Follows 10× up, calls | 10× down, calls |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for contender in Contender::ALL.into_iter().filter(|&it| it != Contender::Timer) {
        let follows = |case| -> Result<String> {
            Ok(worst(contender, case)?.followed_after.map_or("never".into(), |it| it.to_string()))
        };
        let tail = worst(contender, TAIL)?;
        println!(
            "| {} | {} ms | {:.1}% | {:.1}% | {} | {} |",
            contender.name(),
            tail.p99.as_millis(),
            tail.extra_load,
            worst(contender, ALL_SLOW)?.extra_load,
            follows(UP)?,
            follows(DOWN)?,
        );
    }
    println!();
    Ok(())
}
