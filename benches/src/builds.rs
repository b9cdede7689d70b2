//! What the attribute costs the compiler, measured on generated crates.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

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
                  fn failed(result: &std::io::Result<u64>) -> bool { result.is_err() }",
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
    fn write_program(&self, runtime: &str, main: &str) -> Result<()> {
        let dependencies = self.contender.dependencies;
        fs::create_dir_all(self.folder.join("src"))?;
        let manifest = format!(
            "[package]\nname = 'user'\nedition = '2024'\n[workspace]\n[features]\ntracing = []\n[profile.release]\nstrip = true\n\
             [dependencies]\n{runtime}\n{dependencies}\n"
        );
        fs::write(self.folder.join("Cargo.toml"), manifest)?;
        Ok(fs::write(self.folder.join("src/main.rs"), main)?)
    }

    /// Writes a program that calls this many async functions, each with a body of its own.
    fn write(&self, functions: usize) -> Result<()> {
        let Contender { prelude, attribute, .. } = self.contender;
        let each = |line: &dyn Fn(usize) -> String| (0..functions).map(line).collect::<String>();
        let definitions = each(&|n| {
            format!(
                "{attribute} async fn f{n}(id: u64) -> std::io::Result<u64> {{ tokio::task::yield_now().await; \
                 if std::hint::black_box(id) == {n} {{ Err(std::io::ErrorKind::Other.into()) }} else {{ Ok(id + {n}) }} }}\n"
            )
        });
        let calls = each(&|n| format!("|| Box::pin(f{n}(9999)),\n"));
        let main = format!(
            "{prelude}\n{definitions}\
             type Call = fn() -> std::pin::Pin<Box<dyn Future<Output = std::io::Result<u64>>>>;\n\
             const CALLS: &[Call] = &[{calls}];\n\
             fn main() {{ let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap(); \
             for call in CALLS {{ runtime.block_on(call()).unwrap(); }} }}\n"
        );
        self.write_program("tokio = { version = '1', features = ['rt', 'time'] }", &main)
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

    /// The CPU seconds that the crate itself takes with 500 functions, its dependencies apart.
    fn many(&self, arguments: &[&str]) -> Result<f64> {
        self.write(1)?;
        self.cargo(arguments)?;
        self.write(500)?;
        self.cargo(arguments)
    }

    /// The size of the stripped release build with this many functions.
    fn kibibytes(&self, functions: usize) -> Result<u64> {
        self.write(functions)?;
        self.cargo(&["build", "--release"])?;
        Ok(fs::metadata(self.folder.join("target/release/user"))?.len() / 1024)
    }
}

fn cpu_of_children() -> Result<f64> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let (_, fields) = stat.rsplit_once(") ").context("an unknown /proc format")?;
    let ticks = fields.split(' ').skip(13).take(2).map(str::parse::<f64>);
    Ok(ticks.sum::<Result<f64, _>>()? / 100.0)
}

pub fn print(scratch: &Path) -> Result<()> {
    println!("### Builds, in CPU seconds\n");
    println!(
        "| | One function: clean build | Stripped KiB | 500 functions: check | Release build | Stripped KiB |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    for (index, contender) in CONTENDERS.iter().enumerate() {
        let project = Project { folder: scratch.join(format!("user-{index}")), contender };
        project.write(1)?;
        let clean = project.clean_build()?;
        let (check, release) = (project.many(&["check"])?, project.many(&["build", "--release"])?);
        let (small, size) = (project.kibibytes(1)?, project.kibibytes(500)?);
        println!(
            "| {} | {clean:.1} | {small} | {check:.2} | {release:.1} | {size} |",
            contender.name
        );
    }
    print_blocking(scratch)
}

fn print_blocking(scratch: &Path) -> Result<()> {
    println!("\n| No default features | One blocking function: clean build |\n|---|--:|");
    for (index, contender) in BLOCKING.iter().enumerate() {
        let project = Project { folder: scratch.join(format!("blocking-{index}")), contender };
        let Contender { name, prelude, attribute, .. } = contender;
        let work = "fn work() -> std::io::Result<u64> { Ok(std::hint::black_box(1)) }";
        project.write_program("", &format!("{prelude}\n{attribute} {work}\n"))?;
        println!("| {name} | {:.1} |", project.clean_build()?);
    }
    Ok(())
}
