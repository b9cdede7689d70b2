//! The time to stop many calls that are all waiting.

use std::time::{Duration, Instant};

use method_retry::RetryScope;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::contenders::long_lived::{far_off, until};
use crate::contenders::{block_on, ours};
use crate::work::{Reply, Scenario, Script};

type Spawn = fn(&'static Script, &RetryScope, &CancellationToken) -> JoinHandle<Reply>;

/// Nanoseconds for each call, from the signal until the last call has returned.
fn nanos(spawn: Spawn, calls: u32) -> u128 {
    let scripts: Vec<_> = (0..calls).map(|_| Script::new(Scenario::ThreeFailures)).collect();
    block_on(Scenario::ThreeFailures, async {
        let token = CancellationToken::new();
        let scope = RetryScope::new().stop_on(token.clone().cancelled_owned());
        let tasks: Vec<_> = scripts.leak().iter().map(|it| spawn(it, &scope, &token)).collect();
        // The paused clock moves only once every call is in its first wait.
        tokio::time::sleep(Duration::from_millis(1)).await;
        let began = Instant::now();
        token.cancel();
        for task in tasks {
            assert!(matches!(task.await, Ok(Err(_))), "a call did not stop");
        }
        (began.elapsed() / calls).as_nanos()
    })
}

pub fn print() {
    let by_hand: Spawn = |script, _, token| {
        let token = token.clone();
        tokio::spawn(async move { until::<0>(script, far_off(), &token).await })
    };
    let scoped: Spawn = |script, scope, _| tokio::spawn(scope.run(ours::plain::<0>(script)));

    println!("### Stopping spawned calls, in ns each\n");
    println!("| | 1,000 calls | 10,000 | 100,000 | 1,000,000 |\n|---|--:|--:|--:|--:|");
    for (name, spawn) in [("loop by hand", by_hand), ("**scope**", scoped)] {
        let best = |calls| (0..3).map(|_| nanos(spawn, calls)).fold(u128::MAX, u128::min);
        let cells = [1_000, 10_000, 100_000, 1_000_000].map(|calls| best(calls).to_string());
        println!("| {name} | {} |", cells.join(" | "));
    }
    println!();
}
