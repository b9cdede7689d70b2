//! What a call costs when its first copy is fast.

use std::future::poll_fn;
use std::hint::black_box;
use std::pin::pin;
use std::process::Command;
use std::task::{Context, Poll, Waker};
use std::time::Instant;
use std::{env, io};

use anyhow::{Context as _, Result, ensure};
use tick::Clock;
use tokio::runtime::Builder;

use crate::contenders::{Backend, Contender, Trial};

/// Answers at once, or is pending once first.
#[derive(Clone)]
struct Fast {
    is_pending: bool,
}

impl Backend for Fast {
    fn answer(&self, _: usize) -> impl Future<Output = io::Result<()>> + Send + use<> {
        let mut is_pending = black_box(self.is_pending);
        poll_fn(move |cx| {
            if !std::mem::take(&mut is_pending) {
                return Poll::Ready(Ok(()));
            }
            cx.waker().wake_by_ref();
            Poll::Pending
        })
    }
}

/// Polls this many calls by hand, so that no timer fires. Gives the nanoseconds for each.
struct Calls(u32);

impl Trial for Calls {
    type Output = f64;

    fn run(self, mut client: impl AsyncFnMut(usize) -> bool) -> f64 {
        let (began, mut cx) = (Instant::now(), Context::from_waker(Waker::noop()));
        for request in 0..self.0 as usize {
            let mut call = pin!(client(request));
            while black_box(call.as_mut()).poll(&mut cx).is_pending() {}
        }
        began.elapsed().as_secs_f64() * 1e9 / f64::from(self.0)
    }
}

fn nanos(contender: Contender, is_pending: bool, calls: u32) -> Result<f64> {
    let runtime = Builder::new_current_thread().enable_time().build()?;
    let _entered = runtime.enter();
    Ok(contender.run(&Fast { is_pending }, &Clock::new_tokio(), Calls(calls)))
}

/// The body of the process that callgrind watches.
pub fn child(row: usize, is_pending: bool, calls: u32) -> Result<()> {
    nanos(Contender::ALL[row], is_pending, calls).map(drop)
}

/// The difference between two call counts, which leaves the set-up out.
fn instructions(row: usize, is_pending: bool) -> Result<f64> {
    const CALLS: u32 = 2048;

    let total = |calls: u32| -> Result<f64> {
        let output = Command::new("valgrind")
            .args(["--tool=callgrind", "--callgrind-out-file=/dev/null"])
            .arg(env::current_exe()?)
            .args(["--count", &row.to_string(), &is_pending.to_string(), &calls.to_string()])
            .output()
            .context("valgrind must be installed")?;
        ensure!(output.status.success(), "valgrind failed");
        let log = String::from_utf8(output.stderr)?;
        let total = log.lines().find_map(|line| line.split_once("Collected : "));
        Ok(total.context("callgrind gave no total")?.1.parse()?)
    };
    Ok((total(2 * CALLS)? - total(CALLS)?) / f64::from(CALLS))
}

fn measure(row: usize) -> Result<[f64; 4]> {
    let best = |is_pending| {
        (0..25).try_fold(f64::INFINITY, |best, _| {
            nanos(Contender::ALL[row], is_pending, 10_000).map(|it| it.min(best))
        })
    };
    Ok([instructions(row, false)?, instructions(row, true)?, best(false)?, best(true)?])
}

pub fn print() -> Result<()> {
    ensure!(!cfg!(debug_assertions), "run this with --release");
    println!("| Added to a call | Ready | Pending | Ready, ns | Pending, ns |");
    println!("|---|--:|--:|--:|--:|");
    let base = measure(0)?;
    for (row, contender) in Contender::ALL.iter().enumerate().skip(1) {
        let added =
            measure(row)?.into_iter().zip(base).map(|(it, base)| format!("{:.0}", it - base));
        println!("| {} | {} |", contender.name(), added.collect::<Vec<_>>().join(" | "));
    }
    Ok(())
}
