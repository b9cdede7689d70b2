//! What `#[derive(Failure)]` gives a type.

use std::error::Error;
use std::sync::Arc;

use anyhow::anyhow;
use method_retry::{
    ApplicationFailure, Cancelled, Failure, FailureClass, StopReason, method_retry,
};

use crate::errors::{BoxError, Fatal, Outer, Wrapper, invalid};
use crate::support::ApiError::{self, Busy, CalledOff, Corrupt, NotFound, Throttled};
use crate::support::secs;

#[tokio::test(start_paused = true)]
async fn the_derive_names_forwards_and_hints() {
    #[derive(Failure)]
    #[failure(non_retryable)]
    struct Unit;

    #[derive(Failure)]
    #[failure(cancelled)]
    enum Generic<'a, T> {
        Borrowed(&'a str),
        #[failure(transparent)]
        Inner(T),
    }

    let facts = |it: &dyn Failure| (it.failure_type().to_owned(), FailureClass::of(it));
    assert_eq!(facts(&Unit), ("Unit".into(), FailureClass::NonRetryable));
    assert_eq!(facts(&Outer::Api(Corrupt)), ("Corrupt".into(), FailureClass::NonRetryable));
    assert_eq!(
        facts(&Outer::Other { inner: CalledOff.into() }),
        ("CalledOff".into(), FailureClass::Cancelled)
    );
    let limited = Outer::Limited { wait: Some(secs(3)) };
    assert_eq!(
        facts(&Arc::new(limited)),
        ("rate-limited".into(), FailureClass::RetryAfter(secs(3)))
    );
    let borrowed = Generic::<Unit>::Borrowed("text");
    assert_eq!(facts(&borrowed), ("Borrowed".into(), FailureClass::Cancelled));
    assert!(matches!(borrowed, Generic::Borrowed("text")));
    assert_eq!(facts(&Box::new(Generic::Inner(Busy))).1, FailureClass::Retryable);

    assert_stopped!(Outer: Outer::Api(NotFound), do_not_retry = ["NotFound"]);
    assert_stopped!(anyhow::Error: Outer::Api(NotFound), do_not_retry = [Outer::Api(ApiError::NotFound)]);
    // A failure that speaks for itself outranks its cause, erased or not.
    assert_retried!(Outer: Outer::Passing(Corrupt), do_not_retry = ["Corrupt", Corrupt]);
    assert_retried!(anyhow::Error: Outer::Passing(Corrupt));
    assert_cancelled!(Outer: Outer::Passing(CalledOff));
    assert_stopped!(Outer: Outer::Caused(Corrupt));
    assert_stopped!(Outer: Outer::Caused(NotFound), do_not_retry = [NotFound]);
}

#[derive(Debug, thiserror::Error, Failure)]
enum Holder {
    #[error("from")]
    From(#[from] ApiError),
    #[error("marked")]
    Marked(u8, #[source] Box<ApiError>),
    #[error("named")]
    Named { source: anyhow::Error },
    #[error("optional")]
    Optional(#[source] Option<ApiError>),
    #[error(transparent)]
    Clear(ApiError),
    #[error(transparent)]
    Boxed(BoxError),
    #[error(transparent)]
    Plain(Wrapper<ApiError>),
    #[error("mentions {0}")]
    Mentions(ApiError),
}

#[tokio::test(start_paused = true)]
async fn every_kind_of_source_is_a_cause() {
    macro_rules! each {
        ($($hold:expr),*) => {$(
            assert_stopped!(Holder: $hold(Corrupt));
            assert_stopped!(anyhow::Error: $hold(Corrupt));
            assert_cancelled!(Holder: $hold(CalledOff));
            assert_waits!(9, Holder: $hold(Throttled(secs(9))));
            assert_stopped!(Holder: $hold(NotFound), do_not_retry = [NotFound]);
            assert_stopped!(Holder: $hold(NotFound), do_not_retry = ["NotFound"]);
            assert_retried!(Holder: $hold(Busy), do_not_retry = [NotFound, "NotFound"]);
        )*};
    }
    each!(
        Holder::From,
        Holder::Clear,
        |it| Holder::Marked(0, Box::new(it)),
        |it| Holder::Named { source: anyhow!("text").context(it) },
        |it| Holder::Optional(Some(it)),
        |it| Holder::Boxed(Box::new(it)),
        |it| Holder::Plain(Wrapper(it))
    );
    assert_retried!(Holder: Holder::Optional(None));
    assert_retried!(Holder: Holder::Mentions(Corrupt));
}

#[tokio::test(start_paused = true)]
async fn a_generic_cause_is_followed() {
    #[derive(Debug, thiserror::Error, Failure)]
    enum Generic<E: Error + 'static> {
        #[error("caused")]
        Caused(#[source] E),
        #[error(transparent)]
        Clear(E),
    }

    #[derive(Debug, thiserror::Error, Failure)]
    #[error(transparent)]
    struct Clause<E>(E)
    where
        E: Error + 'static;

    #[derive(Debug, thiserror::Error, Failure)]
    #[error("may borrow")]
    struct Loose<E: Error>(#[source] E);

    assert_stopped!(Loose<Fatal>: Loose(Fatal));
    assert_stopped!(Loose<std::fmt::Error>: Loose(std::fmt::Error), do_not_retry = ["fmt::Error"]);
    assert_stopped!(Clause<Fatal>: Clause(Fatal));
    assert_stopped!(Generic<Fatal>: Generic::Caused(Fatal));
    assert_stopped!(Generic<Fatal>: Generic::Clear(Fatal));
}

#[tokio::test(start_paused = true)]
async fn a_retryable_wrapper_hides_all_but_a_cancellation_and_invalid_options() {
    assert_waits!(1, Outer: Outer::Passing(Throttled(secs(9))));
    assert_stopped!(Outer: Outer::Passing(invalid().into_inner()));
    assert_stopped!(Outer: Outer::Passing(Busy), do_not_retry = ["Passing"]);
    assert_stopped!(Outer: Outer::Passing(Busy), do_not_retry = [Outer::Passing(Busy)]);
    assert_stopped!(anyhow::Error: anyhow!(Outer::Passing(Busy)).context(Fatal));
    assert_retried!(anyhow::Error: anyhow!(Outer::Passing(Corrupt)).context("text"));
    assert_retried!(BoxError: anyhow!(Outer::Passing(Corrupt)));
    assert_retried!(anyhow::Error: ApplicationFailure::new("Own", "text").with_cause(Fatal));
    assert_cancelled!(anyhow::Error: ApplicationFailure::new("Own", "text").with_cause(Cancelled));
}
