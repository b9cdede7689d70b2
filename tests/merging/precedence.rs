//! Which layer gives each field.

use method_retry::Jitter;

use crate::support::{Flaky, every, ms};
use crate::{layered, unset, waits};

#[tokio::test(start_paused = true)]
async fn each_field_merges_alone_and_the_highest_layer_wins() {
    assert_eq!(waits(unset(), unset()).await, [1000, 3000, 9000]);
    assert_eq!(waits(every(10), unset().maximum_attempts(3)).await, [10, 30]);
    assert_eq!(waits(every(10), every(20)).await, [20, 60, 180]);
    // A set field wins even when it equals the default.
    assert_eq!(waits(unset(), unset().backoff_coefficient(2.0)).await, [1000, 2000, 4000]);
    assert_eq!(waits(unset().maximum_attempts(2), unset().maximum_attempts(0)).await, [1000]);
}

#[tokio::test(start_paused = true)]
async fn the_default_cap_follows_the_merged_initial_interval() {
    let waits = waits(unset().unlimited_attempts(), every(10)).await;
    assert_eq!(waits, [10, 30, 90, 270, 810, 1000]);
}

#[tokio::test(start_paused = true)]
async fn every_limit_can_be_switched_off_from_above() {
    let limits = || every(10).expiration(ms(1)).total_timeout(ms(1)).attempt_timeout(ms(1));
    let off = unset().no_expiration().no_total_timeout().no_attempt_timeout();
    assert_eq!(waits(limits(), unset()).await, []);
    assert_eq!(waits(limits().jitter(Jitter::Full), off.jitter(Jitter::None)).await, [10, 30, 90]);
}

#[tokio::test(start_paused = true)]
async fn a_second_override_merges_above_the_first() {
    let flaky = Flaky::always();
    let call = layered(&flaky, None).with_options(&every(5).maximum_attempts(3).build());
    call.with_options(&every(7).build()).await.unwrap_err();
    assert_eq!(flaky.waits(), [7, 21]);
}

#[test]
fn a_policy_as_options_overrides_every_field() {
    let policy = every(5).do_not_retry(["Busy"]).validate_build_with_defaults().unwrap();
    let below = every(9).maximum_attempt_timeout(ms(1)).also_do_not_retry(["Status"]).build();
    let flaky = Flaky::new(0);
    let call = layered(&flaky, Some(&below)).with_options(&policy.clone().into());
    assert_eq!(call.policy().unwrap(), policy);
    assert_ne!(layered(&flaky, None).policy().unwrap(), policy);
}
