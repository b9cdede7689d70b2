//! Histories that version 0.1.0 wrote on a 1.31.0 server still replay. These tests need no server.
//!
//! The files stand for what users have stored, so they are never recorded again.

mod workflows;

use std::path::Path;

use temporalio_client::WorkflowHistory;
use temporalio_sdk::workflow_replayer::{WorkflowReplayer, WorkflowReplayerOptions};

use workflows::{Booking, OUTCOMES, WithActivity, WithChild};

/// A workflow's name, the number of its child's runs, and what it returned.
const STORED: [(&str, u32, &str); 5] = [
    ("retried-activity", 0, "booked on attempt 3"),
    // Each failed run waits on a timer for the part of the hint above the cap.
    ("hinted-child", 3, "booked on attempt 3"),
    // The second run counts the server's backoff against its timeout, and starts no timer.
    ("backoff-past-run-timeout", 2, "Some(RetryAfterTooLong)"),
    // The run starts a timer, though no time is left for the backoff that follows it.
    ("backoff-past-deadline", 1, "Some(Expired)"),
    // The second run starts a timer that the execution timeout cuts.
    ("timer-past-deadline", 2, "Some(TimedOut)"),
];

async fn replay(name: &str) {
    let options = WorkflowReplayerOptions::new().register_workflow::<WithActivity>().unwrap();
    let options = options.register_workflow::<WithChild>().unwrap();
    let options = options.register_workflow::<Booking>().unwrap();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/replay/histories");
    let json = std::fs::read(folder.join(format!("{name}.json"))).unwrap();
    let history = WorkflowHistory::from_json(&json).unwrap();
    let replayer = WorkflowReplayer::new(options.build()).unwrap();
    let result = Box::pin(replayer.replay_workflow(history)).await;
    assert!(result.is_ok(), "{name}: {result:?}");
}

#[tokio::test]
async fn a_parent_replays_to_the_same_result() {
    for (name, _, outcome) in STORED {
        replay(name).await;
        assert_eq!(OUTCOMES.lock().unwrap().pop().as_deref(), Some(outcome), "{name}");
    }
}

#[tokio::test]
async fn every_run_of_a_child_replays() {
    for (name, runs, _) in STORED {
        for run in 1..=runs {
            replay(&format!("{name}-run-{run}")).await;
        }
    }
}
