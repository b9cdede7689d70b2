//! Prints the tables in this folder's README. Name `latency` or `overhead` to print only that.

mod contenders;
mod latency;
mod overhead;
mod server;

use std::env;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--count", row, pending, calls] => {
            overhead::child(row.parse()?, pending.parse()?, calls.parse()?)
        }
        ["latency"] => latency::print(),
        ["overhead"] => overhead::print(),
        [] => latency::print().and_then(|()| overhead::print()),
        _ => bail!("name `latency`, `overhead`, or nothing for both"),
    }
}
