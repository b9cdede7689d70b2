//! Many calls in backoff at once, and retries that do not wait.

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::contenders::{block_on, ours, peers};
use crate::work::{Reply, Scenario, Script};

struct Contender {
    name: &'static str,
    spawn: fn(&'static Script) -> tokio::task::JoinHandle<Reply>,
    zero_wait: fn(&'static Script) -> Duration,
}

macro_rules! contenders {
    ($($name:literal $plain:path, $zero_wait:path;)*) => {
        &[$(Contender {
            name: $name,
            spawn: |script| tokio::spawn($plain(script)),
            zero_wait: |script| block_on(Scenario::Ready, async {
                let began = Instant::now();
                for _ in 0..100 {
                    assert!($zero_wait(script).await.is_ok());
                }
                began.elapsed() / 300
            }),
        }),*]
    };
}

const CONTENDERS: &[Contender] = contenders! {
    "loop by hand" peers::plain::by_hand::<0>, peers::zero_wait::by_hand::<0>;
    "backon" peers::plain::backon::<0>, peers::zero_wait::backon::<0>;
    "tokio-retry" peers::plain::tokio_retry::<0>, peers::zero_wait::tokio_retry::<0>;
    "tryhard" peers::plain::tryhard::<0>, peers::zero_wait::tryhard::<0>;
    "retry-if" peers::plain::retry_if::<0>, peers::zero_wait::retry_if::<0>;
    "**attribute**" ours::plain::<0>, ours::zero_wait::<0>;
    "**attribute, with a budget**" ours::budgeted::<0>, ours::zero_wait_budgeted::<0>;
};

fn peak_memory() -> Result<usize> {
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no peak")?;
    Ok(peak.trim().trim_end_matches(" kB").parse::<usize>()? * 1024)
}

/// Spawns calls that all wait at once, in a process of its own so that the peak is theirs.
pub fn child(contender: usize, calls: usize) -> Result<()> {
    let scripts =
        (0..calls).map(|_| Script::new(Scenario::ThreeFailures)).collect::<Vec<_>>().leak();
    let (before, began) = (peak_memory()?, Instant::now());
    block_on(Scenario::ThreeFailures, async {
        let tasks: Vec<_> = scripts.iter().map(CONTENDERS[contender].spawn).collect();
        for task in tasks {
            ensure!(task.await?.is_ok(), "a call failed");
        }
        Ok(())
    })?;
    let nanos = began.elapsed().as_nanos() / calls as u128;
    print!("{} | {nanos}", (peak_memory()? - before) / calls);
    Ok(())
}

pub fn print() -> Result<()> {
    static SCRIPT: Script = Script::new(Scenario::ThreeFailures);

    println!("### Spawned calls in backoff, and a retry with no wait\n");
    println!(
        "| | 100,000 calls: bytes each | ns each | 1,000,000 calls: bytes each | ns each | Zero wait, ns |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for (index, contender) in CONTENDERS.iter().enumerate() {
        let spawned = |calls: &str| -> Result<String> {
            let arguments = ["--spawn", &index.to_string(), calls];
            let output = Command::new(env::current_exe()?).args(arguments).output()?;
            ensure!(output.status.success(), "{} failed", contender.name);
            Ok(String::from_utf8(output.stdout)?)
        };
        let (few, many) = (spawned("100000")?, spawned("1000000")?);
        let zero_wait = (contender.zero_wait)(&SCRIPT).as_nanos();
        println!("| {} | {few} | {many} | {zero_wait} |", contender.name);
    }
    println!();
    Ok(())
}
