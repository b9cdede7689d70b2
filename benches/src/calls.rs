//! The cost of one call, in instructions, bytes and time.

use std::path::Path;
use std::thread;
use std::time::Instant;

use anyhow::Result;

use crate::contenders::{Run, groups};
use crate::instructions;
use crate::work::Scenario::{self, Pending, Ready, ThreeFailures};

/// The best of several rounds, in nanoseconds per call on each thread.
fn nanos(run: Run, scenario: Scenario, threads: usize) -> f64 {
    let calls = if scenario == ThreeFailures { 5_000 } else { 100_000 };
    let round = |_| {
        let began = Instant::now();
        thread::scope(|scope| {
            (0..threads).for_each(|_| drop(scope.spawn(|| run(scenario, calls))));
        });
        began.elapsed().as_secs_f64() * 1e9 / f64::from(calls)
    };
    (0..9).map(round).fold(f64::INFINITY, f64::min)
}

pub fn print(scratch: &Path) -> Result<()> {
    let counts = instructions::count(scratch)?;
    let groups = groups();
    let time = |scenario, threads| -> Vec<f64> {
        let contenders = groups.iter().flat_map(|group| &group.contenders);
        contenders.map(|it| nanos(it.runs[0], scenario, threads)).collect()
    };
    let times = [time(Ready, 1), time(Pending, 1), time(Pending, 2), time(ThreeFailures, 1)];

    let mut first = 0;
    for group in &groups {
        println!("### {}\n", group.title);
        println!(
            "| | Ready | Pending | Opaque, ready / pending | 3 failures | Bytes | Ready, ns | Pending, ns | Pending, 2 threads | 3 failures, ns |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
        let bytes =
            |row: usize| group.contenders[row].runs.map(|run| run(Ready, 0).cast_signed() as i64);
        for (row, contender) in group.contenders.iter().enumerate() {
            // The baseline is shown whole, and the others as what they add to it.
            let cell = |[small, large]: [i64; 2], base: [i64; 2]| match row {
                0 => format!("{small} / {large}"),
                _ => format!("{:+} / {:+}", small - base[0], large - base[1]),
            };
            let sizes = |[small, large, _]: [i64; 3]| [small, large];
            let by_size = |it: &[[i64; 3]]| cell(sizes(it[first + row]), sizes(it[first]));
            let opaque = |row: usize| [counts[0][first + row][2], counts[1][first + row][2]];
            let mut cells = vec![by_size(&counts[0]), by_size(&counts[1])];
            cells.extend([cell(opaque(row), opaque(0)), by_size(&counts[2])]);
            cells.push(cell(sizes(bytes(row)), sizes(bytes(0))));
            cells.extend(times.iter().map(|it| format!("{:.0}", it[first + row])));
            println!("| {} | {} |", contender.name, cells.join(" | "));
        }
        println!();
        first += group.contenders.len();
    }
    Ok(())
}
