//! Which errors are retried.

mod support;

use std::error::Error;
use std::io::{self, ErrorKind};
use std::num::ParseIntError;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use method_retry::{
    Aborted, ApplicationFailure, Cancelled, Failure, FailureClass, RetryError, RetryOptions,
    RetryOptionsBuilder, StopReason, find_failure, method_retry, register_failure, retry,
};
use support::ApiError::{self, Busy, CalledOff, Corrupt, NotFound, Status};
use support::{Flaky, every, secs};

type BoxError = Box<dyn Error + Send + Sync>;

/// Why a function with these keys stops, when it always fails with `$error`.
macro_rules! stop {
    ($type:ty: $error:expr $(, $($keys:tt)*)?) => {{
        #[method_retry(initial_interval_secs = 1, maximum_attempts = 3 $(, $($keys)*)?)]
        async fn run() -> Result<(), $type> {
            Err($error.into())
        }
        let error = run().detailed().await.unwrap_err();
        let attempts = if error.reason() == StopReason::MaximumAttempts { 3 } else { 1 };
        assert_eq!(error.attempts(), attempts);
        error.reason()
    }};
}

macro_rules! assert_retried {
    ($($case:tt)*) => { assert_eq!(stop!($($case)*), StopReason::MaximumAttempts) };
}

macro_rules! assert_stopped {
    ($($case:tt)*) => { assert_eq!(stop!($($case)*), StopReason::NonRetryable) };
}

macro_rules! assert_cancelled {
    ($($case:tt)*) => { assert_eq!(stop!($($case)*), StopReason::Cancelled) };
}

#[derive(Debug, thiserror::Error)]
#[error("wrapped")]
struct Wrapper<E: Error + 'static>(#[source] E);

fn db(code: u32) -> ApiError {
    ApiError::Db { code, table: "users".into() }
}

fn parse_error() -> ParseIntError {
    "x".parse::<u8>().unwrap_err()
}

#[tokio::test(start_paused = true)]
async fn a_variant_matches_whatever_its_shape() {
    assert_stopped!(ApiError: NotFound, do_not_retry = [ApiError::NotFound]);
    assert_stopped!(ApiError: Status(1), do_not_retry = [ApiError::NotFound, ApiError::Status]);
    assert_stopped!(ApiError: db(1), do_not_retry = [ApiError::NotFound | ApiError::Db]);
    assert_stopped!(ApiError: NotFound, do_not_retry = [NotFound]);
    assert_retried!(ApiError: Busy, do_not_retry = [NotFound, Status]);
    assert_stopped!(Box<ApiError>: NotFound, do_not_retry = [NotFound]);
    assert_retried!(Arc<ApiError>: Busy, do_not_retry = [NotFound, "Status"]);
}

#[tokio::test(start_paused = true)]
async fn patterns_take_ranges_guards_and_constants() {
    #[derive(Debug, PartialEq)]
    struct Code(u16);
    const GONE: Code = Code(410);
    const TEAPOT: u16 = 418;

    assert_stopped!(ApiError: Status(499), do_not_retry = [Status(400..=499)]);
    assert_retried!(ApiError: Status(500), do_not_retry = [Status(400..=499)]);
    assert_stopped!(ApiError: db(7), do_not_retry = [ApiError::Db { code, table } if *code == 7 && table == "users"]);
    assert_retried!(ApiError: db(8), do_not_retry = [ApiError::Db { code, .. } if *code == 7]);
    assert_stopped!(ApiError: Status(418), do_not_retry = [Status(TEAPOT)]);
    assert_stopped!(Code: Code(410), do_not_retry = [GONE]);
    assert_retried!(Code: Code(500), do_not_retry = [GONE]);
    assert_stopped!(u16: 404_u16, do_not_retry = [400..=499]);
    assert_stopped!(String: "fatal", do_not_retry = [text if text.starts_with('f')]);
}

#[tokio::test(start_paused = true)]
async fn an_io_error_matches_by_kind_and_name() {
    assert_stopped!(io::Error: ErrorKind::NotFound, do_not_retry = [io::ErrorKind::NotFound]);
    assert_stopped!(io::Error: ErrorKind::NotFound, do_not_retry = ["NotFound"]);
    assert_retried!(io::Error: ErrorKind::TimedOut, do_not_retry = [ErrorKind::NotFound, "NotFound"]);
    assert_stopped!(io::Error: io::Error::from_raw_os_error(2), do_not_retry = [error if error.raw_os_error() == Some(2)]);
    assert_stopped!(io::Error: io::Error::other(Corrupt));
    assert_cancelled!(io::Error: io::Error::other(Cancelled));
}

#[tokio::test(start_paused = true)]
async fn an_erased_error_is_searched_for_the_type_of_the_pattern() {
    macro_rules! each {
        ($($erased:ty),*) => {$(
            assert_stopped!($erased: NotFound, do_not_retry = [ApiError::NotFound]);
            assert_retried!($erased: Busy, do_not_retry = [ApiError::NotFound, type ParseIntError]);
            assert_stopped!($erased: Wrapper(Wrapper(db(7))), do_not_retry = [ApiError::Db { code, .. } if *code == 7]);
            assert_stopped!($erased: Wrapper(io::Error::other(Status(404))), do_not_retry = [Status(404)]);
            assert_stopped!($erased: Wrapper(Box::new(NotFound)), do_not_retry = [NotFound]);
            assert_stopped!($erased: Wrapper(parse_error()), do_not_retry = [type ParseIntError]);
            assert_stopped!($erased: Wrapper(io::Error::from(ErrorKind::NotFound)), do_not_retry = [ErrorKind::NotFound]);
            assert_retried!($erased: io::Error::from(ErrorKind::TimedOut), do_not_retry = [ErrorKind::NotFound]);
            assert_stopped!($erased: io::Error::other(NotFound), do_not_retry = ["NotFound"]);
            assert_retried!($erased: parse_error(), do_not_retry = ["ParseIntError", "Error"]);
            assert_stopped!($erased: Wrapper(Corrupt));
            assert_cancelled!($erased: Wrapper(CalledOff));
            assert_cancelled!($erased: Wrapper(Cancelled));
        )*};
    }
    each!(anyhow::Error, BoxError, Box<dyn Error>);
    assert_stopped!(anyhow::Error: Err::<(), _>(NotFound).context("a").context("b").unwrap_err(), do_not_retry = [NotFound]);
    assert_retried!(anyhow::Error: anyhow!("NotFound"), do_not_retry = ["NotFound"]);
}

#[tokio::test(start_paused = true)]
async fn flags_outrank_lists_and_filters() {
    assert_stopped!(ApiError: Corrupt, retry_if = |_| true);
    assert_cancelled!(ApiError: CalledOff, retry_if = |_| panic!("a cancellation reached a filter"), do_not_retry = [CalledOff]);
    assert_cancelled!(Cancelled: Cancelled);
    assert_cancelled!(Wrapper<Cancelled>: Wrapper(Cancelled));
    assert_stopped!(Wrapper<ApiError>: Wrapper(Corrupt));
    assert_stopped!(ApiError: Busy, retry_if = |error| *error != Busy);
    assert_retried!(ApiError: NotFound, retry_if = |error| *error != Busy);
    assert_stopped!(ApplicationFailure: ApplicationFailure::non_retryable("Bad", "no"));
    assert_stopped!(ApplicationFailure: ApplicationFailure::new("Bad", "no"), do_not_retry = ["Bad"]);
    assert_retried!(ApplicationFailure: ApplicationFailure::new("Bad", "no"), do_not_retry = ["bad", "Ba"]);
}

#[tokio::test(start_paused = true)]
async fn a_variant_of_the_user_may_be_called_cancelled() {
    use Order::Cancelled;

    #[derive(Debug, Failure)]
    enum Order {
        Cancelled,
    }
    assert_stopped!(Order: Cancelled, do_not_retry = [Order::Cancelled]);
    assert_stopped!(Order: Cancelled, do_not_retry = [Cancelled, "Cancelled"]);
    assert_retried!(Order: Cancelled);
}

#[tokio::test(start_paused = true)]
async fn a_panic_is_not_retried() {
    #[method_retry(initial_interval_secs = 1)]
    async fn run(flaky: Arc<Flaky>) -> Result<usize, ApiError> {
        Ok(flaky.hit().unwrap())
    }
    let flaky = Arc::new(Flaky::always());
    assert!(tokio::spawn(run(flaky.clone())).await.unwrap_err().is_panic());
    assert_eq!(flaky.attempts(), 1);
}

#[tokio::test(start_paused = true)]
async fn run_time_lists_replace_clear_or_add() {
    #[method_retry(
        initial_interval_secs = 1,
        maximum_attempts = 2,
        do_not_retry = [NotFound, "Status"],
        retry_if = |error| *error != db(0),
        options = options,
    )]
    async fn run(error: ApiError, options: RetryOptions) -> Result<(), ApiError> {
        Err(error)
    }

    async fn stopped(options: RetryOptionsBuilder, overrides: RetryOptionsBuilder) -> [bool; 5] {
        let mut stopped = Vec::new();
        for error in [NotFound, Status(1), Busy, db(0), Corrupt] {
            let call = run(error, options.clone().build()).with_options(&overrides.clone().build());
            stopped.push(call.await.unwrap_err().reason() == StopReason::NonRetryable);
        }
        stopped.try_into().unwrap()
    }

    let unset = RetryOptions::builder;
    let (busy, also_busy) =
        (|| unset().do_not_retry(["Busy"]), || unset().also_do_not_retry(["Busy"]));
    assert_eq!(stopped(unset(), unset()).await, [true, true, false, true, true]);
    assert_eq!(stopped(unset(), busy()).await, [false, false, true, true, true]);
    assert_eq!(stopped(also_busy(), unset()).await, [true; 5]);
    assert_eq!(
        stopped(also_busy(), unset().clear_do_not_retry()).await,
        [false, false, false, true, true]
    );
    assert_eq!(
        stopped(busy(), unset().also_do_not_retry(["Status"])).await,
        [false, true, true, true, true]
    );
}

#[tokio::test(start_paused = true)]
async fn an_error_that_is_no_failure_is_named_after_its_type() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 3)]
    async fn run() -> Result<(), ParseIntError> {
        Err(parse_error())
    }
    let whole = std::any::type_name::<ParseIntError>();
    for (name, attempts) in [(whole, 1), ("ParseIntError", 1), ("IntError", 3), ("core", 3)] {
        let error = run().with_options(&every(1).do_not_retry([name]).build()).await.unwrap_err();
        assert_eq!(error.attempts(), attempts, "{name}");
    }
    assert_stopped!(String: "text", do_not_retry = ["String"]);
}

#[tokio::test(start_paused = true)]
async fn a_variant_also_matches_by_its_path() {
    for (name, attempts) in [
        ("ApiError::Busy", 1),
        ("support::ApiError::Busy", 1),
        ("ApiError", 1),
        ("Error::Busy", 3),
        ("ApiError::NotFound", 3),
    ] {
        let options = every(1).maximum_attempts(3).do_not_retry([name]).build();
        let error = retry(&options, || async { Err::<(), _>(anyhow!(Busy)) }).await.unwrap_err();
        assert_eq!(error.attempts(), attempts, "{name}");
    }
    assert_stopped!(ApiError: Busy, do_not_retry = ["ApiError::Busy"]);
    assert_stopped!(io::Error: ErrorKind::NotFound, do_not_retry = ["ErrorKind::NotFound"]);
}

#[derive(Debug, thiserror::Error, Failure)]
enum Outer {
    #[error(transparent)]
    #[failure(transparent)]
    Api(ApiError),
    #[error(transparent)]
    #[failure(transparent)]
    Other { inner: anyhow::Error },
    #[error("limited")]
    #[failure(rename = "rate-limited", retry_after = wait)]
    Limited { wait: Option<Duration> },
    #[error("caused")]
    Caused(#[source] ApiError),
    #[error("worth another try")]
    #[failure(retryable)]
    Passing(#[source] ApiError),
}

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

#[derive(Debug, thiserror::Error)]
#[error("by hand")]
struct ByHand;

impl Failure for ByHand {
    fn failure_type(&self) -> &'static str {
        "ByHand"
    }
}

register_failure!(ByHand);

#[tokio::test(start_paused = true)]
async fn a_registered_failure_keeps_its_name_when_erased() {
    assert_stopped!(anyhow::Error: ByHand, do_not_retry = ["ByHand"]);
    assert_eq!(FailureClass::of(&ByHand), FailureClass::Retryable);
    assert!(ByHand.details().is_none() && find_failure(&parse_error()).is_none());

    let names = every(1).do_not_retry(["ByHand"]).build();
    let boxed = || async { Err::<(), BoxError>(io::Error::other(ByHand).into()) };
    assert_eq!(retry(&names, boxed).await.unwrap_err().attempts(), 1);
}

#[test]
fn an_application_failure_keeps_its_parts() {
    let failure = ApplicationFailure::new("Declined", "no funds")
        .with_details("card 42")
        .with_cause(parse_error())
        .with_retry_after(secs(2));
    assert_eq!(
        (failure.to_string().as_str(), failure.message()),
        ("Declined: no funds", "no funds")
    );
    assert!(failure.source().unwrap().is::<ParseIntError>());
    let erased: BoxError = Outer::Other { inner: failure.into() }.into();
    assert_eq!((erased.details(), erased.retry_after()), (Some("card 42"), Some(secs(2))));
}

fn inner(error: ApiError, options: RetryOptionsBuilder) -> RetryError<ApiError> {
    method_retry::retry_blocking(&options.build(), move || Err::<(), _>(error.clone())).unwrap_err()
}

fn invalid() -> RetryError<ApiError> {
    inner(Busy, RetryOptions::builder())
}

#[tokio::test(start_paused = true)]
async fn a_retry_error_means_what_its_last_error_means() {
    macro_rules! each {
        ($($outer:ty),*) => {$(
            assert_stopped!($outer: inner(Corrupt, every(1)));
            assert_retried!($outer: inner(Busy, every(1).maximum_attempts(1)));
            assert_stopped!($outer: inner(Busy, every(1).maximum_attempts(1)), do_not_retry = [Busy]);
            assert_stopped!($outer: inner(invalid().into_inner(), every(1)));
            assert_cancelled!($outer: inner(CalledOff, every(1)));
            assert_stopped!($outer: invalid());
        )*};
    }
    each!(RetryError<ApiError>, anyhow::Error, BoxError);
    assert_stopped!(anyhow::Error: Wrapper(inner(Corrupt, every(1))));
    assert_cancelled!(Wrapper<RetryError<ApiError>>: Wrapper(inner(CalledOff, every(1))));
    assert_stopped!(Wrapper<RetryError<ApiError>>: Wrapper(invalid()));

    let aborted = || Aborted::from(invalid().invalid_options().unwrap().clone());
    assert!(aborted().is_non_retryable() && aborted().failure_type() == "InvalidOptions");
    assert_stopped!(ApiError: invalid().into_inner());
    assert_stopped!(io::Error: Aborted::from(invalid().invalid_options().unwrap().clone()));
}

#[tokio::test(start_paused = true)]
async fn the_source_of_a_retry_error_is_the_last_error() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2)]
    async fn erased() -> anyhow::Result<()> {
        Err(NotFound.into())
    }

    #[method_retry(initial_interval_secs = 1, maximum_attempts = 2, attempt = attempt)]
    async fn plain() -> Result<(), u32> {
        Err(attempt.number())
    }

    let error = erased().detailed().await.unwrap_err();
    assert_eq!(error.source().unwrap().downcast_ref(), Some(&NotFound));
    assert_eq!(error.to_string(), "gave up after 2 attempts (attempt limit reached)");
    let whole = "gave up after 2 attempts (attempt limit reached): no such user";
    assert_eq!(format!("{error:#}"), whole);
    assert_eq!(format!("{:#}", anyhow!(error)), whole);
    assert_eq!(inner(Corrupt, every(1)).source().unwrap().downcast_ref(), Some(&Corrupt));
    assert_eq!(
        format!("{:#}", inner(Corrupt, every(1))),
        "gave up after 1 attempt (not retryable): corrupt record"
    );

    assert_eq!(plain().await, Err(2));
    let error = plain().detailed().await.unwrap_err();
    assert_eq!(error.source().unwrap().to_string(), "2");
    assert_eq!(
        format!("{error:?}"),
        "RetryError { reason: MaximumAttempts, attempts: 2, last_error: Some(2) }"
    );
    assert_eq!(error.into_last_error(), Some(2));
}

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

#[tokio::test(start_paused = true)]
async fn anyhow_is_searched_for_contexts_and_boxed_errors() {
    let names = every(1).maximum_attempts(3).do_not_retry(["NotFound"]).build();
    let holders: [fn(ApiError) -> anyhow::Error; 5] = [
        |error| None::<()>.context(error).unwrap_err(),
        |error| anyhow!("text").context(error).context("more"),
        |error| anyhow::Error::new(io::Error::other("root")).context(error),
        |error| anyhow!(BoxError::from(error)),
        |error| anyhow::Error::from_boxed(error.into()).context("more"),
    ];
    for hold in holders {
        #[method_retry(initial_interval_secs = 1, maximum_attempts = 3, do_not_retry = [Status(404)])]
        async fn run(error: &dyn Fn() -> anyhow::Error) -> Result<(), Arc<anyhow::Error>> {
            Err(Arc::new(error()))
        }
        for (error, attempts) in [(Status(404), 1), (Status(500), 3), (Corrupt, 1), (CalledOff, 1)]
        {
            let stopped = run(&|| hold(error.clone())).detailed().await.unwrap_err();
            assert_eq!(stopped.attempts(), attempts, "{error}");
        }
        let stopped = retry(&names, || async { Err::<(), _>(hold(NotFound)) }).await;
        assert_eq!(stopped.unwrap_err().attempts(), 1);
    }
    assert_stopped!(anyhow::Error: anyhow!(BoxError::from(inner(Corrupt, every(1)))));
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_shows_through_any_wrapper() {
    #[method_retry(initial_interval_secs = 1, maximum_attempts = 3)]
    async fn generic<E: Error + Clone>(error: E) -> Result<(), E> {
        Err(error)
    }
    assert_eq!(generic(Cancelled).detailed().await.unwrap_err().reason(), StopReason::Cancelled);
    assert_eq!(generic(invalid()).detailed().await.unwrap_err().attempts(), 1);
    assert_eq!(generic(inner(Corrupt, every(1))).detailed().await.unwrap_err().attempts(), 1);
    assert_cancelled!(Outer: Outer::Caused(CalledOff));
    assert_cancelled!(anyhow::Error: Outer::Caused(CalledOff));
}

#[tokio::test(start_paused = true)]
async fn an_io_error_keeps_its_kind_behind_a_pointer_or_an_override() {
    async fn question_mark() -> io::Result<()> {
        Ok(retry(&every(1).maximum_attempts(1).build(), || async {
            Err(io::Error::from(ErrorKind::NotFound))
        })
        .await?)
    }
    assert_stopped!(Arc<io::Error>: io::Error::from(ErrorKind::NotFound), do_not_retry = [ErrorKind::NotFound]);
    assert_retried!(Box<io::Error>: io::Error::from(ErrorKind::TimedOut), do_not_retry = [ErrorKind::NotFound]);
    assert_eq!(question_mark().await.unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn the_errors_of_the_library_have_names_and_flags() {
    let options = invalid().invalid_options().unwrap().clone();
    let facts = |it: &dyn Failure| (it.failure_type().to_owned(), FailureClass::of(it));
    assert_eq!(facts(&Cancelled), ("Cancelled".into(), FailureClass::Cancelled));
    assert_eq!(facts(&options), ("InvalidOptions".into(), FailureClass::NonRetryable));
    assert_eq!(facts(&inner(Corrupt, every(1))), ("Corrupt".into(), FailureClass::NonRetryable));
    assert_eq!(Cancelled.to_string(), "cancelled");
}

#[tokio::test(start_paused = true)]
async fn any_handle_to_an_erased_error_is_searched() {
    /// As eyre's `Report` is: no `Error` and no `Failure`.
    #[derive(Debug)]
    struct Report(BoxError);

    impl From<ApiError> for Report {
        fn from(error: ApiError) -> Self {
            Self(error.into())
        }
    }

    impl std::ops::Deref for Report {
        type Target = dyn Error + Send + Sync;

        fn deref(&self) -> &Self::Target {
            &*self.0
        }
    }

    assert_stopped!(Report: Corrupt);
    assert_stopped!(Report: NotFound, do_not_retry = [NotFound]);
    assert_stopped!(Report: NotFound, do_not_retry = ["NotFound"]);
    assert_retried!(Report: Busy, do_not_retry = [NotFound]);
}

#[test]
fn only_a_variant_with_a_name_of_its_own_stands_for_it() {
    macro_rules! name {
        ($type:ty, $pattern:path) => {{
            #[method_retry(initial_interval_secs = 1, do_not_retry = [$pattern])]
            async fn run() -> Result<(), $type> {
                Ok(())
            }
            let policy = run().policy().unwrap();
            assert_eq!(policy.set_by("do_not_retry"), Some(method_retry::PolicyLayer::Annotation));
            policy.do_not_retry_patterns()[0].failure_type()
        }};
    }
    assert_eq!(name!(io::Error, ErrorKind::NotFound), Some("NotFound"));
    assert_eq!(name!(ByHand, ByHand), None);
    assert_eq!(name!(Wrapper<ApiError>, Wrapper), None);
    assert_eq!(name!(Outer, Outer::Caused), None);
}

#[tokio::test(start_paused = true)]
async fn a_failure_that_is_not_send_keeps_its_meaning_in_a_box() {
    #[derive(Debug, Default, thiserror::Error, Failure)]
    #[error("local")]
    #[failure(non_retryable)]
    struct Local(std::marker::PhantomData<std::rc::Rc<()>>);

    assert_stopped!(Box<dyn Error>: Local::default());
}

#[tokio::test(start_paused = true)]
async fn a_nested_variant_matches_whatever_its_shape() {
    #[derive(Debug)]
    struct Holds {
        inner: ApiError,
    }

    #[derive(Debug, PartialEq)]
    struct Code(u16);

    impl Code {
        const GONE: Self = Self(410);
    }

    assert_stopped!(Holds: Holds { inner: Status(1) }, do_not_retry = [Holds { inner: Status }]);
    assert_retried!(Holds: Holds { inner: Busy }, do_not_retry = [Holds { inner: Status }]);
    assert_stopped!(([ApiError; 1], u8): ([Status(1)], 0), do_not_retry = [([Status], _)]);
    assert_stopped!(Code: Code(410), do_not_retry = [Code::GONE | Code(404)]);
}
