//! Deadlines and stop signals.

use futures_timer::Delay;
use method_retry::{RetryScope, StopReason};
use web_time::Instant;

use crate::support::Step::Fail;
use crate::support::{HOUR, Script, every, ms};

cases! {
    async fn a_deadline_refuses_a_longer_wait() {
        let (script, options) = (Script::new([Fail]), every(HOUR * 2).build());
        let scope = RetryScope::new().deadline(Instant::now() + HOUR);
        let error = scope.run(script.call().with_options(&options)).await.unwrap_err();
        assert_eq!((error.reason(), error.attempts()), (StopReason::Expired, 1));
    }

    async fn a_signal_ends_a_wait() {
        let (script, options) = (Script::new([Fail]), every(HOUR).build());
        let scope = RetryScope::new().stop_on(Delay::new(ms(20)));
        let error = scope.run(script.call().with_options(&options)).await.unwrap_err();
        assert_eq!((error.reason(), error.attempts()), (StopReason::Cancelled, 1));
    }
}
