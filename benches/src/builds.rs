//! What the attribute costs the compiler, measured on generated crates.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::program::{Returns, program};

/// Each timed build but a clean one is the median of this many.
const ROUNDS: usize = 5;

const RELEASE: &[&str] = &["build", "--release"];

struct Contender {
    name: &'static str,
    dependencies: &'static str,
    prelude: &'static str,
    attribute: &'static str,
}

const CONTENDERS: [Contender; 3] = [
    Contender { name: "no retries", dependencies: "", prelude: "", attribute: "" },
    Contender {
        name: "retry-if",
        dependencies: "retry-if = '0.3'\ntracing = '0.1'",
        prelude: "const SCHEDULE: retry_if::ExponentialBackoffConfig = retry_if::ExponentialBackoffConfig { \
                  max_retries: 4, t_wait: std::time::Duration::from_millis(10), backoff: 2.0, \
                  t_wait_max: None, backoff_max: None }; \
                  fn failed<T, E>(result: &Result<T, E>) -> bool { result.is_err() }",
        attribute: "#[retry_if::retry(SCHEDULE, failed)]",
    },
    Contender {
        name: "**attribute**",
        dependencies: concat!("method-retry = { path = '", env!("CARGO_MANIFEST_DIR"), "/..' }"),
        prelude: "",
        attribute: "#[method_retry::method_retry(initial_interval_ms = 10, maximum_attempts = 5)]",
    },
];

/// Programs with one blocking function and no runtime.
const BLOCKING: [Contender; 2] = [
    Contender {
        name: "backon",
        dependencies: "backon = { version = '1.7', default-features = false, features = ['std-blocking-sleep'] }",
        prelude: "use backon::BlockingRetryable; \
                  fn main() { work.retry(backon::ExponentialBuilder::default()).call().unwrap(); }",
        attribute: "",
    },
    Contender {
        name: "**attribute**",
        dependencies: concat!(
            "method-retry = { path = '",
            env!("CARGO_MANIFEST_DIR"),
            "/..', default-features = false }"
        ),
        prelude: "fn main() { work().unwrap(); }",
        attribute: "#[method_retry::method_retry(initial_interval_secs = 1, maximum_attempts = 4)]",
    },
];

struct Project<'a> {
    folder: PathBuf,
    contender: &'a Contender,
}

impl Project<'_> {
    fn write_crate(&self, runtime: &str, main: &str) -> Result<()> {
        let dependencies = self.contender.dependencies;
        fs::create_dir_all(self.folder.join("src"))?;
        let manifest = format!(
            "[package]\nname = 'user'\nedition = '2024'\n[workspace]\n[features]\ntracing = []\n[profile.release]\nstrip = true\n\
             [dependencies]\n{runtime}\n{dependencies}\n"
        );
        fs::write(self.folder.join("Cargo.toml"), manifest)?;
        Ok(fs::write(self.folder.join("src/main.rs"), main)?)
    }

    fn write_program(&self, functions: usize, returns: Returns) -> Result<()> {
        let Contender { prelude, attribute, .. } = self.contender;
        let main = format!("{prelude}\n{}", program(attribute, functions, returns));
        self.write_crate("tokio = { version = '1', features = ['rt', 'time'] }", &main)
    }

    /// Runs cargo, and gives the CPU seconds that it took.
    fn cargo(&self, arguments: &[&str]) -> Result<f64> {
        let before = cpu_of_children()?;
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(arguments).arg("--quiet").current_dir(&self.folder);
        let status =
            cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_TARGET_DIR", "target").status()?;
        ensure!(status.success(), "cargo {arguments:?} failed for {}", self.contender.name);
        Ok(cpu_of_children()? - before)
    }

    /// The CPU seconds of a debug build from nothing, downloads apart.
    fn clean_build(&self) -> Result<f64> {
        self.cargo(&["fetch"])?;
        self.cargo(&["clean"])?;
        self.cargo(&["build"])
    }

    /// The size of the stripped release build of a program.
    fn kibibytes(&self, functions: usize, returns: Returns) -> Result<u64> {
        self.write_program(functions, returns)?;
        self.cargo(RELEASE)?;
        Ok(fs::metadata(self.folder.join("target/release/user"))?.len() / 1024)
    }
}

/// The CPU seconds that each project's own crate takes. The projects take turns, because the speed
/// of a shared machine drifts by more than they differ.
fn own_times(
    projects: &[Project<'_>],
    arguments: &[&str],
    functions: usize,
    returns: Returns,
) -> Result<Vec<f64>> {
    let mut times = vec![Vec::new(); projects.len()];
    for round in 0..=ROUNDS {
        for (project, times) in projects.iter().zip(&mut times) {
            // Writing the same source again forces a rebuild.
            project.write_program(functions, returns)?;
            let seconds = project.cargo(arguments)?;
            // The first round may have to build the dependencies.
            times.extend((round > 0).then_some(seconds));
        }
    }
    let median = |mut times: Vec<f64>| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1;
    Ok(times.into_iter().map(median).collect())
}

/// The CPU seconds of ended child processes: `cutime` and `cstime`, at 100 ticks a second.
fn cpu_of_children() -> Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let (_, fields) = stat.rsplit_once(") ").context("an unknown /proc format")?;
    let ticks = fields.split(' ').skip(13).take(2).map(str::parse::<f64>);
    Ok(ticks.sum::<Result<f64, _>>()? / 100.0)
}

pub fn print(scratch: &Path) -> Result<()> {
    let project =
        |(index, contender)| Project { folder: scratch.join(format!("user-{index}")), contender };
    let projects: Vec<_> = CONTENDERS.iter().enumerate().map(project).collect();
    println!("### Builds, in CPU seconds\n");
    print_one_type(&projects)?;
    print_own_types(&projects)?;
    print_blocking(scratch)
}

fn print_one_type(projects: &[Project<'_>]) -> Result<()> {
    println!(
        "| | One function: clean build | Stripped KiB | 500 functions: check | Release build | Stripped KiB |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    let checks = own_times(projects, &["check"], 500, Returns::OneType)?;
    let releases = own_times(projects, RELEASE, 500, Returns::OneType)?;
    for ((project, check), release) in projects.iter().zip(checks).zip(releases) {
        let size = project.kibibytes(500, Returns::OneType)?;
        let small = project.kibibytes(1, Returns::OneType)?;
        let (name, clean) = (project.contender.name, project.clean_build()?);
        println!("| {name} | {clean:.1} | {small} | {check:.2} | {release:.1} | {size} |");
    }
    Ok(())
}

fn print_own_types(projects: &[Project<'_>]) -> Result<()> {
    println!(
        "\n| 100 functions | A value type each: release build | Stripped KiB | An error type each too: release build | Stripped KiB |"
    );
    println!("|---|--:|--:|--:|--:|");
    let mut rows: Vec<_> = projects.iter().map(|it| vec![it.contender.name.to_owned()]).collect();
    for returns in [Returns::OwnValue, Returns::OwnValueAndError] {
        let times = own_times(projects, RELEASE, 100, returns)?;
        for ((project, row), seconds) in projects.iter().zip(&mut rows).zip(times) {
            row.extend([format!("{seconds:.1}"), project.kibibytes(100, returns)?.to_string()]);
        }
    }
    for row in rows {
        println!("| {} |", row.join(" | "));
    }
    Ok(())
}

fn print_blocking(scratch: &Path) -> Result<()> {
    println!("\n| No default features | One blocking function: clean build |\n|---|--:|");
    for (index, contender) in BLOCKING.iter().enumerate() {
        let project = Project { folder: scratch.join(format!("blocking-{index}")), contender };
        let Contender { name, prelude, attribute, .. } = contender;
        let work = "fn work() -> std::io::Result<u64> { Ok(std::hint::black_box(1)) }";
        project.write_crate("", &format!("{prelude}\n{attribute} {work}\n"))?;
        println!("| {name} | {:.1} |", project.clean_build()?);
    }
    Ok(())
}
