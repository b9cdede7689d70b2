//! Blocking code needs no feature.

use std::io;
use std::time::{Duration, Instant};

use method_retry::{RetryBudget, RetryOptions, RetryScope, method_retry};

#[method_retry(initial_interval_ms = 10, maximum_attempts = 3, options = options)]
fn fail(attempts: &mut u32, options: &RetryOptions) -> io::Result<()> {
    *attempts += 1;
    Err(io::Error::other("busy"))
}

fn attempts(options: &RetryOptions) -> u32 {
    let mut attempts = 0;
    fail(&mut attempts, options).unwrap_err();
    attempts
}

#[test]
fn it_waits_between_attempts() {
    let began = Instant::now();
    assert_eq!(attempts(&RetryOptions::default()), 3);
    assert!(began.elapsed() >= Duration::from_millis(30));
}

#[test]
fn time_limits_budgets_and_scopes_stop_it() {
    let short = Duration::from_millis(5);
    assert_eq!(attempts(&RetryOptions::builder().total_timeout(short).build()), 1);
    let budget = RetryBudget::with_refill(1, 0).fail_fast();
    assert_eq!(attempts(&RetryOptions::builder().budget(budget).build()), 2);
    let scope = RetryScope::new().deadline(Instant::now() + short);
    assert_eq!(scope.run_blocking(|| attempts(&RetryOptions::default())), 1);
}
