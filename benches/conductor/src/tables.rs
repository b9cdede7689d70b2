//! Which loads are measured, and how the results are shown.

use std::time::Duration;

use method_retry_conductor_test_server::Version;

use crate::contender::Contender;
use crate::trial::{Load, Measurement, measure};

const TASKS: u32 = 20_000;
const ROUNDS: usize = 5;
const LATENCY: Duration = Duration::from_millis(5);

pub fn print(full: bool) -> anyhow::Result<()> {
    let load = |concurrency| Load {
        tasks: TASKS,
        concurrency,
        latency: Duration::ZERO,
        version: Version::CURRENT,
    };
    // Other work on the machine lowers both rates, and not evenly.
    let loads = std::fs::read_to_string("/proc/loadavg")?;
    println!("Load average at the start: {}\n", loads.split(' ').next().unwrap_or_default());
    println!(
        "Each pair is method-retry-conductor / conductor-sdk, as the median of {ROUNDS} runs.\n"
    );
    println!(
        "| Server | Latency | Concurrency | Tasks | Tasks/s | Ratio | CPU µs per task | Ratio | Connections |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    for concurrency in [1, 16, 128] {
        compare(load(concurrency))?;
    }
    for (concurrency, fewer) in [(1, 500), (16, 5000), (128, TASKS)] {
        compare(Load {
            tasks: if full { TASKS } else { fewer },
            latency: LATENCY,
            ..load(concurrency)
        })?;
    }
    for latency in [Duration::ZERO, LATENCY] {
        compare(Load { latency, version: Version::V3_WITHOUT_UPDATE_V2, ..load(128) })?;
    }

    println!("\nPeak memory of method-retry-conductor at concurrency 128, in MiB.\n");
    println!("| Tasks | Server 3.32 | Server 3.15 |\n|--:|--:|--:|");
    for tasks in [TASKS, 10 * TASKS] {
        let peak = |version| {
            measure(Contender::Ours, Load { tasks, version, ..load(128) })
                .map(|run| run.peak_memory_mib)
        };
        let (new, old) = (peak(Version::CURRENT)?, peak(Version::V3_WITHOUT_UPDATE_V2)?);
        println!("| {tasks} | {new:.1} | {old:.1} |");
    }
    Ok(())
}

fn compare(load: Load) -> anyhow::Result<()> {
    // Taking turns spreads any drift of the machine over both.
    let (mut ours, mut sdk) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        ours.push(measure(Contender::Ours, load)?);
        sdk.push(measure(Contender::Sdk, load)?);
    }
    let medians = |figure: fn(&Measurement) -> f64| (median(&ours, figure), median(&sdk, figure));
    let pair = |(ours, sdk): (f64, f64)| format!("{ours:.0} / {sdk:.0}");
    let with_ratio = |(ours, sdk)| format!("{} | {:.2}", pair((ours, sdk)), ours / sdk);
    println!(
        "| {}.{} | {} ms | {} | {} | {} | {} | {} |",
        load.version.0,
        load.version.1,
        load.latency.as_millis(),
        load.concurrency,
        load.tasks,
        with_ratio(medians(|run| run.tasks_per_second)),
        with_ratio(medians(|run| run.cpu_micros_per_task)),
        pair(medians(|run| run.connections)),
    );
    Ok(())
}

fn median(runs: &[Measurement], figure: fn(&Measurement) -> f64) -> f64 {
    let mut figures: Vec<_> = runs.iter().map(figure).collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
