//! Prints the tables in this folder's README. Each argument is the start of a title or of a
//! contender's name, and only those are run.

mod aws;
mod cases;
mod contenders;
#[path = "../../../examples/outage/server.rs"]
mod server;
#[path = "../../../examples/outage/simulation.rs"]
mod simulation;

use anyhow::Result;

use cases::{MakeClient, TABLES, Table};
use contenders::CONTENDERS;
use server::Incident;

/// The calls a second that the seeds of a cell add up to, within 1 to 30 seeds.
const TOTAL_RATE: f64 = 1500.0;

/// Lost calls and load, as means over the seeds.
fn cell(table: &Table, incident: Incident, make: MakeClient) -> Result<String> {
    let seeds =
        (1..=30_u32).take_while(|&seed| seed == 1 || f64::from(seed) * table.rate <= TOTAL_RATE);
    let runs =
        seeds.map(|seed| simulation::run(incident, table.rate, seed.into(), || table.client(make)));
    let runs = runs.collect::<Result<Vec<_>, _>>()?;
    let count = f64::from(u32::try_from(runs.len())?);
    let lost = runs.iter().map(simulation::Run::lost).sum::<f64>() / count * 100.0;
    let load = runs.iter().map(simulation::Run::load).sum::<f64>() / count;
    Ok(if runs.iter().filter(|run| run.recovered()).count() * 2 < runs.len() {
        format!("never recovers, {load:.2}")
    } else {
        format!("{lost:.*}%, {load:.2}", usize::from(lost < 10.0))
    })
}

/// The items whose names start with an argument, or all of them if there are none.
fn chosen<T>(items: &[T], name: impl Fn(&T) -> &str) -> Vec<&T> {
    let is_named = |item: &&T| {
        std::env::args().skip(1).any(|it| name(item).trim_matches('*').starts_with(&it))
    };
    let named: Vec<_> = items.iter().filter(is_named).collect();
    if named.is_empty() { items.iter().collect() } else { named }
}

fn main() -> Result<()> {
    for table in chosen(TABLES, |table| table.title) {
        let names: Vec<_> = table.incidents.iter().map(|(name, _)| *name).collect();
        println!(
            "### {}\n\n| | {} |\n|---|{}",
            table.title,
            names.join(" | "),
            "--:|".repeat(names.len())
        );
        for &(name, make) in chosen(CONTENDERS, |(name, _)| name) {
            if table.left_out.contains(&name) {
                continue;
            }
            let cells = table.incidents.iter().map(|&(_, incident)| cell(table, incident, make));
            println!("| {name} | {} |", cells.collect::<Result<Vec<_>>>()?.join(" | "));
        }
        println!();
    }
    Ok(())
}
