//! Runs the service against the server at `DATABASE_URL`, which `.ci/with-postgres` provides.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs};

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader, Lines, copy_bidirectional};
use tokio::net::{TcpSocket, TcpStream};
use tokio::process::{Child, ChildStderr, ChildStdout, Command};
use tokio::time::{sleep, timeout};
use tokio_postgres::config::Host;
use tokio_postgres::{Client, Config, NoTls};

struct Service {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
    log: Lines<BufReader<ChildStderr>>,
    file: PathBuf,
}

/// The lines up to the first for which `is_last` holds.
async fn read_until(
    lines: &mut Lines<BufReader<impl AsyncRead + Unpin>>,
    is_last: impl Fn(&str) -> bool,
) -> String {
    let mut text = String::new();
    while let Some(line) = lines.next_line().await.unwrap() {
        text.extend([&*line, "\n"]);
        if is_last(&line) {
            return text;
        }
    }
    panic!("the service ended after:\n{text}");
}

impl Service {
    fn start(database: &str) -> Self {
        let file = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join(format!("retry-{}.yml", std::process::id()));
        fs::write(&file, include_str!("../retry.yml")).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_bank"));
        command.arg(&file).env("DATABASE_URL", database).kill_on_drop(true);
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap()).lines();
        let log = BufReader::new(process.stderr.take().unwrap()).lines();
        Self { process, answers, log, file }
    }

    async fn ask(&mut self, command: &str) -> String {
        let input = self.process.stdin.as_mut().unwrap();
        input.write_all(format!("{command}\n").as_bytes()).await.unwrap();
        read_until(&mut self.answers, |line| line.starts_with("ok:") || line.starts_with("error:"))
            .await
    }

    async fn log_until(&mut self, part: &str) -> String {
        read_until(&mut self.log, |line| line.contains(part)).await
    }

    /// Gives the log up to `outcome`.
    async fn reload(&mut self, file: &str, outcome: &str) -> String {
        fs::write(&self.file, file).unwrap();
        let id = Pid::from_raw(self.process.id().unwrap().cast_signed()).unwrap();
        kill_process(id, Signal::HUP).unwrap();
        self.log_until(outcome).await
    }

    /// Deposits 1 while `rival` holds the row, and adds 100 to it. The first attempt must fail.
    async fn contested_deposit(&mut self, rival: &Client) -> String {
        rival.batch_execute("BEGIN; UPDATE accounts SET cents = cents + 100").await.unwrap();
        let commit = async {
            let waiting =
                "SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))";
            while rival.query(waiting, &[]).await.unwrap().is_empty() {
                sleep(Duration::from_millis(10)).await;
            }
            rival.batch_execute("COMMIT").await.unwrap();
        };
        tokio::join!(self.ask("deposit ann 1"), commit).0
    }
}

/// Starts listening, and passes the service's one connection on to the server.
async fn open_gate(gate: TcpSocket, server: Config) {
    let Host::Tcp(host) = &server.get_hosts()[0] else { panic!("give the server's TCP address") };
    let (mut service, _) = gate.listen(1).unwrap().accept().await.unwrap();
    let mut server = TcpStream::connect((&**host, server.get_ports()[0])).await.unwrap();
    _ = copy_bidirectional(&mut service, &mut server).await;
}

async fn scenario() {
    let server: Config =
        env::var("DATABASE_URL").expect("run this through .ci/with-postgres").parse().unwrap();
    let (rival, connection) = server.connect(NoTls).await.unwrap();
    tokio::spawn(connection);
    let schema = format!("bank_test_{}", std::process::id());
    rival
        .batch_execute(&format!("CREATE SCHEMA {schema}; SET search_path = {schema}"))
        .await
        .unwrap();

    // It waits for the database: until the gate listens, its port refuses connections.
    let gate = TcpSocket::new_v4().unwrap();
    gate.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let (port, user) = (gate.local_addr().unwrap().port(), server.get_user().unwrap());
    let mut bank = Service::start(&format!(
        "host=127.0.0.1 port={port} user={user} options=-csearch_path={schema}"
    ));
    bank.log_until(r#"retrying function="bank::db::Accounts::connect" attempt=2"#).await;
    tokio::spawn(open_gate(gate, server));
    read_until(&mut bank.answers, |line| line == "ready").await;
    bank.log_until("recovered").await;

    // A unique violation is not retried, and a serialization failure is.
    assert_eq!(bank.ask("open ann").await, "ok: opened\n");
    assert!(bank.ask("open ann").await.contains("duplicate key"));
    assert_eq!(bank.contested_deposit(&rival).await, "ok: 101\n");
    let log = bank.log_until(r#"recovered function="bank::db::Accounts::deposit" attempt=2"#).await;
    assert!(!log.contains("Accounts::open") && !log.contains("ann"), "{log}");

    let policies = bank.ask("policies").await;
    assert!(policies.contains("20ms       (config `bank::db::Accounts::deposit`)"), "{policies}");
    assert!(policies.ends_with("ok: 3 functions\n"), "{policies}");

    // A good file takes effect.
    bank.reload("bank::db: { maximum_attempts: 1 }", "installed a config").await;
    assert!(bank.contested_deposit(&rival).await.contains("could not serialize"));
    let policies = bank.ask("policies").await;

    // A bad one is reported, and changes nothing.
    for (file, fault) in [
        ("bank::db: { maximum_attempts: 9 }\nbank::bd: {}", "did you mean `bank::db`?"),
        ("bank::db::Accounts::open: { initial_interval: 1m }", "raise the cap"),
        ("bank::db::Accounts::open: { attempt_timeout: 1s }", "From<Aborted>"),
        ("bank::db: { initial_interval: 5 }", "needs a unit"),
    ] {
        assert!(bank.reload(file, fault).await.contains("the old config stays"));
        assert_eq!(bank.ask("policies").await, policies);
    }
    assert_eq!(bank.ask("deposit ann 0").await, "ok: 201\n");
    rival.batch_execute(&format!("DROP SCHEMA {schema} CASCADE")).await.unwrap();
}

#[tokio::test]
async fn it_waits_retries_lists_and_reloads() {
    timeout(Duration::from_mins(2), scenario()).await.expect("the service stopped answering");
}
