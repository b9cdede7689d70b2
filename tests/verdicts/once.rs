//! A single attempt, for an engine that does the retrying.

use anyhow::{Context, anyhow};
use method_retry::{ApplicationFailure, AttemptError, Failure, FailureClass, method_retry};

use crate::errors::{Outer, db};
use crate::support::ApiError::{self, Busy, CalledOff, NotFound, Status};
use crate::support::{Flaky, secs};

#[tokio::test(start_paused = true)]
async fn one_attempt_is_classified_for_an_engine() {
    #[method_retry(
        initial_interval_secs = 1,
        do_not_retry = [NotFound, Status(400..=499)],
        retry_if = |error| *error != db(0),
        attempt = attempt,
    )]
    async fn run(flaky: &Flaky) -> Result<(u32, bool), ApiError> {
        flaky.call().await.map(|_| (attempt.number(), attempt.timeout().is_some()))
    }

    let slow = Flaky::new(0).taking(secs(9));
    assert_eq!(run(&slow).once(4, Some(secs(1))).await.unwrap(), (4, true));
    for (error, class) in [
        (NotFound, FailureClass::Retryable),
        (Status(500), FailureClass::Retryable),
        (Status(404), FailureClass::NonRetryable),
        (db(0), FailureClass::NonRetryable),
        (CalledOff, FailureClass::Cancelled),
        (ApiError::Throttled(secs(1)), FailureClass::RetryAfter(secs(1))),
    ] {
        let flaky = Flaky::always().with(error.clone());
        let failed = run(&flaky).once(1, None).await.unwrap_err();
        assert_eq!((failed.class, flaky.attempts()), (class, 1), "{error}");
        assert_eq!(failed.failure_type.as_deref(), Some(error.failure_type()));
        assert_eq!((failed.message, failed.error), (Some(error.to_string()), error));
    }
}

#[tokio::test]
async fn one_attempt_reports_what_an_erased_error_holds() {
    #[method_retry(initial_interval_secs = 1)]
    async fn run() -> anyhow::Result<()> {
        let failure = ApplicationFailure::new("Inner", "lost").with_cause(NotFound);
        Err(failure.with_details("id 7")).context(Busy).context("loading")
    }
    let failed = run().once(1, None).await.unwrap_err();
    assert_eq!(
        (failed.failure_type.unwrap(), failed.nested_types),
        ("Busy".into(), vec!["Inner".into()])
    );
    assert_eq!(
        (failed.message.unwrap(), failed.details.unwrap()),
        ("loading".into(), "id 7".into())
    );
    assert_eq!(failed.causes, ["busy", "Inner: lost", "no such user"]);
}

#[tokio::test]
async fn an_engine_matches_names_as_a_list_does() {
    #[method_retry(initial_interval_secs = 1)]
    async fn run() -> anyhow::Result<()> {
        Err(Outer::Caused(NotFound).into())
    }
    let failed = run().once(1, None).await.unwrap_err();
    for name in ["Caused", "Outer::Caused", "NotFound", "ApiError::NotFound"] {
        assert!(failed.is_named(name), "{name}");
    }
    for name in ["Busy", "Found", "Outer::NotFound", ""] {
        assert!(!failed.is_named(name), "{name}");
    }
    assert!(!AttemptError::describe(&Outer::Passing(NotFound)).is_named("NotFound"));
}

#[test]
fn urls_lose_their_secrets() {
    for (text, kept) in [
        ("for url (https://me:pw@example.com/a?key=1#top)", "for url (https://example.com/a)"),
        (
            "http://example.com?key=1 and http://u@example.org/",
            "http://example.com and http://example.org/",
        ),
        ("\"postgres://me:p@ss@db:5432/shop\" is down", "\"postgres://db:5432/shop\" is down"),
        ("url (https://example.com/a?q=(x)&key=1): no", "url (https://example.com/a): no"),
        ("https://example.com/a?q=it's&key=1", "https://example.com/a"),
        ("redis://:it's@db/0", "redis://db/0"),
        ("http://[::1]:80/a@b?key=1", "http://[::1]:80/a@b"),
        (
            "http://example.com/a,https://me:pw@example.org/b",
            "http://example.com/a,https://example.org/b",
        ),
        ("nats://u:p@a:4222,nats://u:p@b:4222", "nats://a:4222,nats://b:4222"),
        ("https://example.com/in?next=https://example.org/secret", "https://example.com/in"),
        ("who is me@example.com? ünï ://", "who is me@example.com? ünï ://"),
    ] {
        let failed = AttemptError::describe(&anyhow!(text).context(text));
        assert_eq!((failed.message.unwrap(), failed.causes), (kept.into(), vec![kept.into()]));
    }
}
