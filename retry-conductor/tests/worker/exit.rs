//! The runner's future loses a `select!` while results cannot be delivered, and `main` returns.

use std::future::pending;
use std::time::Duration;

use method_retry_conductor::Client;
use method_retry_conductor_test_server::{Fault, Route};
use tokio::runtime::Builder;

use crate::child;
use crate::harness::*;

#[test]
#[ignore = "the entry point of the other tests' child process"]
fn program() {
    tracing_subscriber::fmt().init();
    let variable = |name| std::env::var(name).unwrap();
    let hook_time = Duration::from_millis(variable("HOOK_MILLIS").parse().unwrap());
    let worker = echo().with_on_error_update(move |task, _| async move {
        tokio::time::sleep(hook_time).await;
        println!("stored {}", task.task_id);
    });
    let mut runtime = match &*variable("RUNTIME") {
        "current_thread" => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    runtime.enable_all().build().unwrap().block_on(async {
        tokio::select! {
            _ = runner(Client::builder(variable("URL")), 16, worker).run(pending::<()>()) => {}
            () = child::input_closed() => {}
        }
    });
}

/// The ids of eight undelivered results, and what the program printed.
async fn exit_with(runtime: &str, hook_millis: &str) -> (Vec<String>, String) {
    let server = server().await;
    server.fail_always(Route::Update, Fault::with_header(503, "retry-after", "300"));
    let ids = (0..8).map(|_| server.schedule(job())).collect();
    let url = server.url();
    let variables = [("URL", &*url), ("RUNTIME", runtime), ("HOOK_MILLIS", hook_millis)];
    let child = child::start("exit::program", variables);
    server.until(|server| server.exchanges(Route::Update).len() == 8).await;
    (ids, child::output(child).await)
}

#[tokio::test]
async fn every_result_is_handed_over() {
    for runtime in ["current_thread", "multi_thread"] {
        let (ids, printed) = exit_with(runtime, "20").await;
        assert!(ids.iter().all(|id| printed.contains(&format!("stored {id}"))), "{printed}");
    }
}

#[tokio::test]
async fn a_hook_that_hangs_lets_the_process_end_with_each_id_in_the_log() {
    let (ids, printed) = exit_with("multi_thread", "3600000").await;
    let lost: String = printed.lines().filter(|line| line.contains("may be lost")).collect();
    assert!(ids.iter().all(|id| lost.contains(id)), "{printed}");
}
