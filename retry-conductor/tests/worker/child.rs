//! Runs a program in a process of its own, by starting this test binary again at an ignored test.

use std::ffi::OsStr;
use std::process::Stdio;

use tokio::process::{Child, Command};

/// The child has these variables and no others.
pub fn start(
    entry_point: &str,
    variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
) -> Child {
    Command::new(std::env::current_exe().unwrap())
        .args(["--exact", entry_point, "--ignored", "--nocapture"])
        .env_clear()
        .envs(variables)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap()
}

/// Closes the child's input, and gives all that it printed before it exited with 0.
pub async fn output(child: Child) -> String {
    let output = child.wait_with_output().await.unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{printed}");
    printed
}

/// In the child, completes when the parent calls [`output`].
pub async fn input_closed() {
    let (closed, is_closed) = tokio::sync::oneshot::channel();
    std::thread::spawn(|| closed.send(std::io::stdin().lines().count()));
    is_closed.await.unwrap();
}
