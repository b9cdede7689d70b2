//! Prints the tables in this folder's README. Name `calls`, `scale`, `stopping` or `builds` to
//! print only those.

mod builds;
mod calls;
mod contenders;
mod instructions;
mod program;
mod scale;
mod stopping;
mod work;

use std::{env, fs};

use anyhow::{Result, bail, ensure};

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let parts = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--count"] => {
            instructions::child();
            return Ok(());
        }
        ["--spawn", contender, calls] => return scale::child(contender.parse()?, calls.parse()?),
        [] => vec!["calls", "scale", "stopping", "builds"],
        ref named => named.to_vec(),
    };
    ensure!(!cfg!(debug_assertions), "run this with --release");
    let scratch = env::current_exe()?.with_file_name("bench-scratch");
    fs::create_dir_all(&scratch)?;
    for part in parts {
        match part {
            "calls" => calls::print(&scratch)?,
            "scale" => scale::print()?,
            "stopping" => stopping::print(),
            "builds" => builds::print(&scratch)?,
            other => bail!("unknown part `{other}`: name calls, scale, stopping or builds"),
        }
    }
    Ok(())
}
