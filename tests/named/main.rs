//! Policies by name. The config belongs to the process, so the tests that install one take turns.

#![cfg(all(feature = "config", feature = "yaml"))]

mod budgets;
mod error_types;
mod files;
mod hedges;
mod live;
mod reach;
mod refusals;
#[path = "../support/mod.rs"]
mod support;
mod threads;

use method_retry::{AnnotatedFunction, RetryConfig, functions};
use tokio::sync::{Mutex, MutexGuard};

type Reply<T = usize> = Result<T, support::ApiError>;

static TURN: Mutex<()> = Mutex::const_new(());

/// Waits for the other tests, and installs `file`.
async fn start_with(file: &str) -> MutexGuard<'static, ()> {
    let turn = TURN.lock().await;
    install("");
    install(file);
    turn
}

fn install(file: &str) {
    RetryConfig::from_yaml(file).unwrap().install().unwrap();
}

/// The faults of `file`, as text.
fn faults(file: &str) -> Vec<String> {
    let refusal = RetryConfig::from_yaml(file).unwrap().check().err();
    refusal.iter().flat_map(method_retry::InvalidConfig::faults).map(ToString::to_string).collect()
}

fn function(name: &str) -> &'static AnnotatedFunction {
    functions()
        .find(|it| it.name() == name)
        .unwrap_or_else(|| panic!("no function is named {name}"))
}
