//! What `check` and `install` refuse.

use method_retry::{Failure, RetryConfig, method_retry};

use crate::{faults, start_with};

#[derive(Debug, Failure)]
enum DbError {
    Locked,
    #[failure(rename = "Missing")]
    Gone,
}

#[method_retry(name = "shop::db::get", initial_interval_ms = 10, maximum_interval_secs = 2)]
async fn get() -> Result<(), DbError> {
    Err(DbError::Gone)
}

#[method_retry(name = "shop::db::scan", initial_interval_ms = 0, maximum_attempts = 2)]
fn scan() -> Result<(), Box<DbError>> {
    Err(Box::new(DbError::Locked))
}

#[tokio::test]
async fn every_fault_is_listed_and_the_old_config_stays() {
    let _turn = start_with("shop::db: { maximum_attempts: 3 }").await;
    let bad = RetryConfig::from_yaml(
        "shop::bd: { jitter: full }\n\
         shop::db: { maximum_attempts: 5, do_not_retry: [Lockd] }\n\
         shop::db::get: { initial_interval: 5s }",
    );
    let expected = "the retry config does not fit this program:\n\
        - `shop::bd` matches no function: did you mean `shop::db`?\n\
        - no function under `shop::db` has the failure type `Lockd`: did you mean `Locked`?\n\
        - invalid retry options for `shop::db::get`: maximum_interval is 2s (annotation) and \
        initial_interval is 5s (config `shop::db::get`); \
        `maximum_interval` must not be below `initial_interval`: raise the cap";
    assert_eq!(bad.unwrap().install().unwrap_err().to_string(), expected);
    assert_eq!(faults("shop::db: { maximum_attempts: 4 }"), [""; 0]);
    assert_eq!(get().policy().unwrap().maximum_attempts(), Some(3));
    assert!(scan().is_err());
}

#[test]
fn a_near_miss_gets_the_selector_that_was_meant() {
    for (written, meant) in [
        ("db::get", "shop::db::get"),
        ("shop::db::*", "shop::db"),
        ("shop::db::", "shop::db"),
        ("shop.db.scan", "shop::db::scan"),
        ("Shop::DB", "shop::db"),
        ("shop::d", "shop::db"),
    ] {
        let expected = format!("`{written}` matches no function: did you mean `{meant}`?");
        assert_eq!(faults(&format!("'{written}': {{}}")), [expected]);
    }
}

#[test]
fn a_list_may_use_any_name_that_can_match() {
    let names =
        "Locked, Missing, DbError, DbError::Gone, named::refusals::DbError::Locked, TimedOut";
    assert_eq!(faults(&format!("shop: {{ do_not_retry: [{names}] }}")), [""; 0]);
    assert_eq!(faults("shop: { retry_only: [Gone, locked, Other::Locked] }").len(), 3);
}

#[test]
fn a_timeout_needs_a_function_that_can_apply_and_report_it() {
    let found = faults("shop: { attempt_timeout: 1s }");
    assert!(
        found[0].contains("`shop::db::get`") && found[0].contains("From<Aborted>"),
        "{found:?}"
    );
    assert!(found[1].contains("`shop::db::scan`") && found[1].contains("blocking"), "{found:?}");
    assert_eq!(faults("shop: { total_timeout: 1s }").len(), 1);
    assert_eq!(
        faults("shop: { total_timeout: 1s }\nshop::db::get: { total_timeout: off }"),
        [""; 0]
    );
    assert_eq!(faults("shop: { expiration: 1s }"), [""; 0]);
}

#[test]
fn a_config_cannot_make_a_function_spin() {
    assert!(faults("shop: { maximum_attempts: unlimited }")[0].contains("spin"));
}
