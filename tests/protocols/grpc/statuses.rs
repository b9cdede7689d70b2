//! Codes, and what a server says about retries.

use method_retry::{Failure, FailureClass, StopReason};
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::{check, serve};
use crate::support::{ms, secs};

#[tokio::test]
async fn only_transient_codes_are_retried() {
    use Code::{
        Aborted, Cancelled, DeadlineExceeded, Internal, ResourceExhausted, Unavailable, Unknown,
    };

    for code in (1..=16).map(Code::from) {
        let (endpoint, _) = serve(Some(Status::new(code, "no"))).await;
        let result = check(endpoint.connect_lazy()).detailed().await;
        let expected = match code {
            Aborted | DeadlineExceeded | Internal | ResourceExhausted | Unavailable | Unknown => {
                Ok(())
            }
            Cancelled => Err(StopReason::Cancelled),
            _ => Err(StopReason::NonRetryable),
        };
        assert_eq!(result.map_err(|error| error.reason()), expected, "{code:?}");
        assert_eq!(Status::new(code, "").failure_type(), format!("{code:?}"));
    }
}

fn with_pushback(mut status: Status, millis: &str) -> Status {
    status.metadata_mut().append("grpc-retry-pushback-ms", millis.parse().unwrap());
    status
}

fn pushback(millis: &str) -> Status {
    with_pushback(Status::resource_exhausted("slow down"), millis)
}

fn retry_info(code: Code, millis: u64) -> Status {
    let mut details = ErrorDetails::with_quota_failure_violation("project", "requests a minute");
    details.set_retry_info(Some(ms(millis)));
    Status::with_error_details(code, "slow down", details)
}

#[tokio::test]
async fn pushback_and_retry_info_are_waited_for() {
    for status in [pushback("200"), retry_info(Code::ResourceExhausted, 200)] {
        let (endpoint, server) = serve(Some(status)).await;
        check(endpoint.connect_lazy()).await.unwrap();
        assert!(server.waits()[0] >= 200);
    }
}

#[test]
fn the_longest_hint_counts_and_none_lifts_a_final_code() {
    let half_a_minute = || retry_info(Code::Unavailable, 30_000);
    for (status, expected) in [
        (pushback("2000"), FailureClass::RetryAfter(secs(2))),
        (half_a_minute(), FailureClass::RetryAfter(secs(30))),
        (with_pushback(half_a_minute(), "0"), FailureClass::RetryAfter(secs(30))),
        (with_pushback(half_a_minute(), "40000"), FailureClass::RetryAfter(secs(40))),
        (with_pushback(half_a_minute(), "-1"), FailureClass::NonRetryable),
        (retry_info(Code::PermissionDenied, 1), FailureClass::NonRetryable),
        (Status::with_details(Code::Unavailable, "", "junk".into()), FailureClass::Retryable),
    ] {
        assert_eq!(FailureClass::of(&status), expected, "{status:?}");
    }
}

#[tokio::test]
async fn a_negative_or_unreadable_pushback_is_final() {
    let values = ["-1", "soon", "", "1.5", "5, 5", "2147483648"];
    for status in values.map(pushback).into_iter().chain([with_pushback(pushback("5"), "5")]) {
        let (endpoint, server) = serve(Some(status.clone())).await;
        let error = check(endpoint.connect_lazy()).detailed().await.unwrap_err();
        assert_eq!(
            (error.reason(), server.attempts()),
            (StopReason::NonRetryable, 1),
            "{status:?}"
        );
    }
}
