//! Lost calls and load in simulated incidents, with default settings.

use method_retry::{RetryBudget, RetryOptionsBuilder};

use crate::server::Incident::{
    self, BadKey, BadReplica, Collapse, Down, Flaky, Flapping, Hang, RateLimit,
};
use crate::simulation::{Run, client, run, schedule};

fn simulate(incident: Incident, rate: f64, policy: RetryOptionsBuilder) -> Run {
    run(incident, rate, 7, || client(policy)).unwrap()
}

fn assert_within(budget: fn() -> RetryBudget, rate: f64, bounds: &[(Incident, f64, f64)]) {
    for &(incident, lost, load) in bounds {
        let run = simulate(incident, rate, schedule(10).budget(budget()));
        let found = (run.lost(), run.load());
        assert!(found.0 <= lost && found.1 <= load && run.recovered(), "{incident:?}: {found:?}");
    }
}

#[test]
fn a_budget_loses_few_calls_at_a_bounded_load() {
    let bounds = [
        (Down(2.0), 0.005, 1.2),
        (Down(10.0), 0.005, 1.1),
        (Flaky(0.2), 0.001, 1.3),
        (Flaky(0.4), 0.13, 1.6),
        (RateLimit, 0.1, 1.35),
    ];
    assert_within(RetryBudget::default, 500.0, &bounds);
}

#[test]
fn its_breaker_spares_a_server_that_is_down() {
    let bounds = [(Down(2.0), 0.005, 0.3), (Down(10.0), 0.005, 0.1), (Collapse, 0.75, 1.1)];
    assert_within(|| RetryBudget::default().with_breaker(), 500.0, &bounds);
}

#[test]
fn it_holds_at_a_low_rate_and_in_other_incidents() {
    let bounds = [
        (Down(2.0), 0.005, 1.2),
        (Hang, 0.01, 1.1),
        (BadReplica, 0.01, 1.3),
        (Flapping, 0.01, 1.6),
        (BadKey, 0.01, 1.4),
    ];
    assert_within(RetryBudget::default, 50.0, &bounds);
}

#[test]
fn a_collapse_ends_no_worse_than_with_no_retries() {
    for rate in [50.0, 500.0] {
        let budgeted = simulate(Collapse, rate, schedule(10).budget(RetryBudget::default()));
        assert!(budgeted.lost() <= simulate(Collapse, rate, schedule(1)).lost(), "{rate}");
        assert!(budgeted.load() <= 1.1, "{rate}");
    }
    assert!(!simulate(Collapse, 50.0, schedule(10)).recovered());
}
