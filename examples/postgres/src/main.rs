//! Serves the commands on standard input, and reloads its retry config on SIGHUP.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result, bail};
use bank::db::Accounts;
use method_retry::{RetryConfig, functions};
use tokio::io::{AsyncBufReadExt, BufReader, stdin};
use tokio::signal::unix::{Signal, SignalKind, signal};

#[tokio::main]
async fn main() -> Result<()> {
    tracing_subscriber::fmt().with_writer(io::stderr).init();
    let file = env::args_os().nth(1).map(PathBuf::from).context("give the retry config's path")?;
    let database = env::var("DATABASE_URL").context("set DATABASE_URL")?.parse()?;

    let hangups = signal(SignalKind::hangup())?;
    load(&file)?;
    tokio::spawn(reload(file, hangups));

    let mut accounts = Accounts::connect(&database).await?;
    println!("ready");
    let mut lines = BufReader::new(stdin()).lines();
    while let Some(line) = lines.next_line().await? {
        match run(&mut accounts, &line).await {
            Ok(answer) => println!("ok: {answer}"),
            Err(error) => println!("error: {}", format!("{error:#}").replace('\n', " ")),
        }
    }
    Ok(())
}

fn load(file: &Path) -> Result<()> {
    let install = || anyhow::Ok(RetryConfig::from_yaml(&fs::read_to_string(file)?)?.install()?);
    install().with_context(|| file.display().to_string())
}

async fn reload(file: PathBuf, mut hangups: Signal) {
    while hangups.recv().await.is_some() {
        if let Err(error) = load(&file) {
            eprintln!("the old config stays: {error:#}");
        }
    }
}

async fn run(accounts: &mut Accounts, command: &str) -> Result<String> {
    match command.split_whitespace().collect::<Vec<_>>()[..] {
        ["open", name] => {
            accounts.open(name).await?;
            Ok("opened".to_owned())
        }
        ["deposit", name, cents] => {
            let balance = accounts.deposit(name, cents.parse()?).await?;
            Ok(balance.context("no such account")?.to_string())
        }
        ["policies"] => {
            for function in functions() {
                println!("{}\n{}\n", function.name(), function.policy()?);
            }
            Ok(format!("{} functions", functions().len()))
        }
        _ => bail!("the commands are `open NAME`, `deposit NAME CENTS` and `policies`"),
    }
}
