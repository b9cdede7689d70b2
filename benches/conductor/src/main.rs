//! Runs no-op tasks through this project's worker and through conductor-sdk, and prints the tables
//! of the README. With `--full`, the runs with latency have 20,000 tasks too.

#![forbid(unsafe_code)]

mod contender;
mod tables;
mod trial;

use anyhow::bail;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => tables::print(false),
        ["--full"] => tables::print(true),
        [contender::CHILD_FLAG, assignment] => contender::work(&serde_json::from_str(assignment)?),
        _ => bail!("the only option is --full"),
    }
}
