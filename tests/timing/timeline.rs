//! What a policy predicts of a call.

use method_retry::{Decision, RetryOptionsBuilder, StopReason};

use crate::stop;
use crate::support::{Flaky, every, ms, secs};

#[tokio::test(start_paused = true)]
async fn the_timeline_and_worst_case_agree_with_a_real_call() {
    let options = every(100).attempt_timeout(ms(200)).attempt_timeout_multiplier(2.0);
    for (options, worst) in [
        (options.clone().maximum_attempts(3), Some(1700)),
        (options.clone().total_timeout(secs(1)), Some(1000)),
        (options.maximum_attempt_timeout(ms(400)).expiration(secs(1)), Some(1400)),
    ] {
        let policy = options.clone().validate_build_with_defaults().unwrap();
        let flaky = Flaky::always().taking(secs(9));
        let (reason, _) = stop(&flaky, options).await;
        let timeline: Vec<_> = policy.timeline(secs(9)).collect();
        assert_eq!(
            timeline.iter().map(|it| it.start.as_millis()).collect::<Vec<_>>(),
            flaky.starts()
        );
        let last = timeline.last().unwrap();
        assert_eq!((last.end.as_millis(), last.then), (flaky.elapsed(), Decision::Stop(reason)));
        assert_eq!(policy.worst_case().map(|it| it.as_millis()), worst);
    }

    let worst =
        |options: RetryOptionsBuilder| options.validate_build_with_defaults().unwrap().worst_case();
    let steady = || every(1000).backoff_coefficient(1.0).attempt_timeout(secs(2));
    assert_eq!(worst(steady().maximum_attempts(1_000_000)), Some(secs(2_999_999)));
    assert_eq!(worst(steady()), None);
    assert_eq!(worst(every(1).maximum_attempts(2).expiration(secs(1))), None);
}

#[test]
fn a_timeline_cuts_only_attempts_that_outlast_their_timeout() {
    let options =
        every(10).maximum_attempts(1).attempt_timeout(ms(100)).attempt_timeout_multiplier(3.0);
    let policy = options.validate_build_with_defaults().unwrap();
    assert_eq!(policy.attempt_timeout_multiplier().to_string(), "3");
    for (takes, end, reason) in [
        (40, 40, StopReason::MaximumAttempts),
        (100, 100, StopReason::MaximumAttempts),
        (101, 100, StopReason::TimedOut),
    ] {
        let only = policy.timeline(ms(takes)).next().unwrap();
        assert_eq!((only.end, only.then), (ms(end), Decision::Stop(reason)));
    }
}
