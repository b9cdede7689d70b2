//! How a merged policy shows itself.

use method_retry::{Jitter, PolicyLayer, RetryOptions, method_retry};

use crate::support::{ApiError, secs};
use crate::unset;

#[test]
fn a_policy_shows_each_field_with_its_layer() {
    #[method_retry(initial_interval_ms = 1.5, do_not_retry = [ApiError::Status(400..=499), "Busy"], options = options)]
    async fn run(options: &RetryOptions) -> Result<(), ApiError> {
        Ok(())
    }
    let options = unset().total_timeout(secs(30)).build();
    assert_eq!(
        run(&options).policy().unwrap().set_by("do_not_retry"),
        Some(PolicyLayer::Annotation)
    );
    let overrides = unset().jitter(Jitter::Equal).also_do_not_retry(["Db"]).build();
    let policy = run(&options).with_options(&overrides).policy().unwrap();
    assert_eq!(
        policy.to_string(),
        r#"initial_interval            1.5ms      (annotation)
backoff_coefficient         2          (default)
maximum_interval            150ms      (default)
maximum_attempts            unlimited  (default)
expiration                  off        (default)
total_timeout               30s        (options)
attempt_timeout             off        (default)
attempt_timeout_multiplier  1          (default)
maximum_attempt_timeout     off        (default)
jitter                      equal      (with_options)
maximum_retry_after         3600s      (default)
reset_after                 off        (default)
do_not_retry                [ApiError::Status(400..=499), "Busy", "Db"] (with_options)"#
    );
    assert_eq!(policy.set_by("total_timeout"), Some(PolicyLayer::Options));
    assert_eq!(policy.set_by("timeout"), None);
    assert_eq!(
        format!("{overrides:?}"),
        r#"RetryOptions { jitter: equal, also_do_not_retry: ["Db"] }"#
    );
}
