//! What the server is told of a cut attempt. These tests need no server.

#![allow(dead_code, reason = "these annotations are read, and never run")]

use std::io;
use std::time::Duration;

use method_retry::{Failure, FailureClass, RetryOptions, RetryOptionsBuilder, method_retry};
use method_retry_temporal::{Annotated, activity_options};

/// No cut converts to it.
#[derive(Debug, thiserror::Error, Failure)]
#[error("status {0}")]
struct Status(u16);

const SECOND: Duration = Duration::from_secs(1);

#[method_retry]
trait Files {
    #[method_retry(initial_interval_secs = 1, do_not_retry = ["TimedOut"])]
    async fn named(&self) -> io::Result<()>;

    #[method_retry(initial_interval_secs = 1, do_not_retry = [io::ErrorKind::TimedOut])]
    async fn variant(&self) -> io::Result<()>;

    #[method_retry(initial_interval_secs = 1, do_not_retry = [io::ErrorKind::NotFound])]
    async fn other_variant(&self, path: &str) -> anyhow::Result<()>;

    #[method_retry(initial_interval_secs = 1, retry_only = ["NotFound"])]
    async fn only(&self) -> io::Result<()>;

    #[method_retry(initial_interval_secs = 1, retry_only = ["TimedOut"])]
    async fn only_cuts(&self) -> io::Result<()>;

    #[method_retry(initial_interval_secs = 1, retry_if = |it| it.kind() == io::ErrorKind::TimedOut)]
    async fn allowed(&self) -> io::Result<()>;

    #[method_retry(initial_interval_secs = 1, retry_if = |_| again)]
    async fn by_argument(&self, again: bool) -> io::Result<()>;

    #[method_retry(initial_interval_secs = 1, retry_if = |_| again)]
    async fn unseen(&self, again: bool) -> Result<(), Status>;

    #[method_retry(initial_interval_secs = 1, do_not_retry = [Status(code) if *code == last])]
    async fn unmatched(&self, last: u16) -> Result<(), Status>;

    #[method_retry(initial_interval_secs = 1, classify = |_, n| (n > 2).then_some(false.into()))]
    async fn counted(&self) -> io::Result<()>;

    #[method_retry(initial_interval_secs = 1, classify = |_, _| Some(FailureClass::RetryAfter(SECOND)))]
    async fn hinted(&self) -> io::Result<()>;
}

fn timed() -> RetryOptionsBuilder {
    RetryOptions::builder().attempt_timeout(SECOND)
}

/// Whether a cut is retried, or the field that is refused.
fn retried(source: impl Annotated, overrides: RetryOptionsBuilder) -> Result<bool, &'static str> {
    let options = activity_options(source, &overrides.build()).map_err(|error| error.field())?;
    let policy = options.retry_policy.unwrap();
    let [start_to_close, heartbeat] = ["StartToClose", "Heartbeat"].map(|kind| {
        policy.non_retryable_error_types().contains(&format!("TemporalTimeout:{kind}"))
    });
    assert_eq!(start_to_close, heartbeat);
    Ok(!start_to_close)
}

#[test]
fn a_constant_knows_its_verdict() {
    for (method, expected) in [
        (FilesStub::NAMED, false),
        (FilesStub::VARIANT, false),
        (FilesStub::OTHER_VARIANT, true),
        (FilesStub::ONLY, false),
        (FilesStub::ONLY_CUTS, true),
        (FilesStub::ALLOWED, true),
        (FilesStub::UNSEEN, false),
        (FilesStub::UNMATCHED, true),
    ] {
        assert_eq!(retried(method, timed()), Ok(expected), "{method:?}");
    }
}

#[test]
fn an_override_can_lift_the_veto() {
    for method in [FilesStub::NAMED, FilesStub::VARIANT] {
        assert_eq!(retried(method, timed().clear_do_not_retry()), Ok(true), "{method:?}");
    }
}

#[test]
fn an_unknown_verdict_is_refused_only_where_it_matters() {
    for (method, field) in [
        (FilesStub::BY_ARGUMENT, "retry_if"),
        (FilesStub::COUNTED, "classify"),
        (FilesStub::HINTED, "classify"),
    ] {
        assert_eq!(retried(method, timed()), Err(field));
        assert_eq!(retried(method, timed().also_do_not_retry(["TimedOut"])), Ok(false));
        assert!(retried(method, timed().maximum_attempts(1)).is_ok());
        assert!(retried(method, RetryOptions::builder().total_timeout(SECOND)).is_ok());
    }
    assert_eq!(retried(FilesStub::COUNTED, timed().maximum_attempts(3)), Ok(true));
}

#[test]
fn a_call_has_the_arguments_that_a_constant_lacks() {
    #[method_retry(initial_interval_secs = 1, retry_if = |_| again)]
    async fn send(again: bool) -> io::Result<()> {
        unreachable!("reading an annotation must not run the body")
    }
    for again in [true, false] {
        assert_eq!(retried(send(again), timed()), Ok(again));
    }
}
