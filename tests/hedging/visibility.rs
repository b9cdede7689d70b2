//! The events and counters of hedging.

#![cfg(any(feature = "tracing", feature = "metrics"))]

use crate::script::{HANGS, Script, eager, fails, fetch, ok};
use crate::support::ApiError;

/// No copy, a copy that wins, one that loses, and one with a final error.
#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn four_calls() {
    let refused = [HANGS, fails(1, ApiError::NotFound)];
    for replies in [[ok(1), HANGS], [HANGS, ok(1)], [ok(50), HANGS], refused] {
        _ = fetch(&eager(), &Script::new(replies)).await;
    }
}

#[cfg(feature = "tracing")]
#[test]
fn events_show_copies_sent_and_won() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("hedging-{}.log", std::process::id()));
    let subscriber = tracing_subscriber::fmt().without_time().with_max_level(tracing::Level::DEBUG);
    // A global subscriber, because a scoped one races with other threads over callsite interest.
    subscriber.with_writer(std::fs::File::create(&path).unwrap()).init();
    tracing::info_span!("mine").in_scope(four_calls);
    let log = std::fs::read_to_string(&path).unwrap();
    let ours = log.lines().filter_map(|line| line.strip_prefix("DEBUG mine: method_retry: "));
    let sent = r#"hedging function="hedging::script::fetch" attempt=1 delay=10ms"#;
    let won = r#"hedge won function="hedging::script::fetch" attempt=1"#;
    let ours = ours.filter(|line| line.starts_with("hedg"));
    assert_eq!(ours.collect::<Vec<_>>(), [sent, won, sent, sent]);
}

#[cfg(feature = "metrics")]
#[test]
fn counters_count_the_same() {
    use metrics_util::debugging::{DebugValue::Counter, DebuggingRecorder};

    let recorder = DebuggingRecorder::new();
    metrics::with_local_recorder(&recorder, four_calls);
    let counters = recorder.snapshotter().snapshot().into_vec();
    for (name, count) in [("method_retry_hedges_total", 3), ("method_retry_hedge_wins_total", 1)] {
        let key = metrics::Key::from_parts(name, &[("function", "hedging::script::fetch")]);
        let (.., value) = counters.iter().find(|it| *it.0.key() == key).unwrap();
        assert_eq!(*value, Counter(count));
    }
}
