//! A preset counts as the annotation, and an installed config has no effect. These need no server.

use std::time::Duration;

use method_retry::{Jitter, Preset, RetryConfig, RetryOptions, method_retry};
use method_retry_temporal::activity_options;

const ACTIVITY: Preset =
    Preset::STANDARD.jitter(Jitter::None).attempt_timeout(Duration::from_secs(5));

#[method_retry(preset = ACTIVITY)]
async fn sync() -> std::io::Result<()> {
    Ok(())
}

#[method_retry]
#[allow(dead_code, reason = "its annotation is read, and never run")]
trait Payments {
    #[method_retry(preset = ACTIVITY)]
    async fn charge(&self) -> std::io::Result<()>;
}

#[test]
fn an_installed_config_changes_no_activity() {
    let settings = RetryOptions::builder().maximum_attempts(2).jitter(Jitter::Full);
    RetryConfig::new().set("*", settings).install().unwrap();
    assert_eq!(sync().policy().unwrap().maximum_attempts(), Some(2));
    let none = RetryOptions::default();
    for options in [activity_options(sync(), &none), activity_options(PaymentsStub::CHARGE, &none)]
    {
        assert_eq!(options.unwrap().retry_policy.unwrap().maximum_attempts(), 10);
    }
}
