//! Patterns and types in `do_not_retry`.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::num::ParseIntError;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use method_retry::{Cancelled, Failure, StopReason, method_retry, retry};

use crate::errors::{BoxError, ByHand, Outer, Wrapper, db, parse_error};
use crate::support::ApiError::{self, Busy, CalledOff, Corrupt, NotFound, Status};
use crate::support::every;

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

#[tokio::test(start_paused = true)]
async fn a_kind_matches_inside_another_io_error() {
    fn full() -> io::Error {
        io::Error::other(io::Error::from(ErrorKind::StorageFull))
    }
    assert_stopped!(io::Error: full(), do_not_retry = [ErrorKind::StorageFull]);
    assert_stopped!(io::Error: full(), do_not_retry = ["StorageFull"]);
    assert_stopped!(anyhow::Error: full(), do_not_retry = [ErrorKind::StorageFull]);
    assert_retried!(io::Error: full(), do_not_retry = [ErrorKind::NotFound]);
}
