//! Counts instructions with callgrind.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::contenders::{Run, groups};
use crate::work::Scenario;

const CALLS: u32 = 1000;

/// Each run, in the order in which they are counted and printed.
fn runs() -> impl Iterator<Item = (Run, Scenario)> {
    // Pausing a clock slows every later reading of the time, so the runs that do it come last.
    let scenarios = [Scenario::Ready, Scenario::Pending, Scenario::ThreeFailures].into_iter();
    scenarios.flat_map(|scenario| {
        let contenders = groups().into_iter().flat_map(|group| group.contenders);
        contenders.flat_map(|contender| contender.runs).map(move |run| (run, scenario))
    })
}

/// The body of the process that callgrind watches.
pub fn child() {
    for (run, scenario) in runs() {
        run(scenario, 10);
        counted_region(run, scenario, CALLS);
        counted_region(run, scenario, 2 * CALLS);
    }
}

#[inline(never)]
fn counted_region(run: Run, scenario: Scenario, calls: u32) {
    std::hint::black_box(run(scenario, calls));
}

/// Instructions per call, by scenario, contender and size. Each is the difference between two
/// call counts, which leaves the set-up out.
pub fn count(scratch: &Path) -> Result<Vec<Vec<[i64; 3]>>> {
    let out = scratch.join("callgrind");
    let region = "method_retry_bench::instructions::counted_region";
    let status = Command::new("valgrind")
        .args(["--tool=callgrind", "--quiet"])
        .args([format!("--zero-before={region}"), format!("--dump-after={region}")])
        .arg(format!("--callgrind-out-file={}", out.display()))
        .arg(env::current_exe()?)
        .arg("--count")
        .status()
        .context("valgrind must be installed")?;
    ensure!(status.success(), "valgrind failed");

    let total = |dump: usize| -> Result<i64> {
        let text = fs::read_to_string(out.with_extension(dump.to_string()))?;
        let total = text.lines().find_map(|line| line.strip_prefix("totals: "));
        Ok(total.context("a dump has no total")?.parse()?)
    };
    let calls = i64::from(CALLS);
    let per_call = |run: usize| Ok((total(2 * run + 2)? - total(2 * run + 1)? + calls / 2) / calls);
    let counts = (0..runs().count()).map(per_call).collect::<Result<Vec<_>>>()?;
    let by_scenario = counts.chunks(counts.len() / 3);
    Ok(by_scenario.map(|counts| counts.as_chunks().0.to_vec()).collect())
}
