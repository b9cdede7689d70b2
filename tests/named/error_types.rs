//! What a config knows of an error type that may be generic. All of these must compile.

#![allow(dead_code, clippy::unused_self)]

use std::error::Error;
use std::io;

use method_retry::{Aborted, Failure, functions, method_retry};

use crate::support::{ApiError, Flaky, secs};
use crate::{Reply, faults, start_with};

trait Backend {
    type Error;
}

struct Bounded<B: Backend>(B);
struct Sized<const LENGTH: usize>;
struct Repo<'a, E, Db: Backend, Fault, const LENGTH: usize>(&'a E, Db, Fault);

/// Writes a method for each return type.
macro_rules! methods {
    ($($name:ident $(<$parameter:ident>)? -> $output:ty;)*) => {$(
        #[method_retry(initial_interval_ms = 1)]
        async fn $name $(<$parameter>)? (&self) -> $output {
            std::future::pending().await
        }
    )*};
}

impl<'a, E, Db: Backend, Fault, const LENGTH: usize> Repo<'a, E, Db, Fault, LENGTH> {
    methods! {
        known_alias -> Reply<Vec<Flaky>>;
        known_alias_of_parameter -> Reply<Fault>;
        known_boxed -> Result<E, Box<dyn Error + Send + Sync>>;
        known_io<T> -> io::Result<T>;
        known_named -> Result<Bounded<Db>, ApiError>;
        unknown_associated -> Result<(), Db::Error>;
        unknown_borrowed -> Result<(), &'a str>;
        unknown_bounded -> Result<(), Bounded<Db>>;
        unknown_constant -> Result<(), Sized<LENGTH>>;
        unknown_long -> Result<(), Box<Fault>>;
        unknown_own<Other> -> Result<(), Other>;
        unknown_qualified -> Result<(), <Db as Backend>::Error>;
        unknown_self -> Result<(), Self>;
        unknown_short -> Result<(), E>;
    }

    #[method_retry(initial_interval_ms = 1, map_aborted = convert)]
    async fn known_mapped(&self, convert: fn(Aborted) -> E) -> Result<(), E> {
        std::future::pending().await
    }
}

#[test]
fn a_timeout_is_refused_unless_the_conversion_is_known() {
    let methods: Vec<_> = functions().filter(|it| it.name().contains("::Repo::")).collect();
    assert_eq!(methods.len(), 15);
    for name in methods.iter().map(|it| it.name()) {
        let found = faults(&format!("{name}: {{ attempt_timeout: 1s }}"));
        assert_eq!(found.len(), usize::from(name.contains("unknown")), "{name}: {found:?}");
    }
}

#[test]
fn a_generic_error_may_have_any_name() {
    for method in ["unknown_short", "unknown_long", "known_io"] {
        let file = format!("named::error_types::Repo::{method}: {{ do_not_retry: [Anything] }}");
        assert_eq!(faults(&file), [""; 0]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_timeout_never_reaches_a_type_that_hides_the_modules_own() {
    #[derive(Debug, PartialEq)]
    struct ApiError;

    #[method_retry(name = "hidden", initial_interval_ms = 1, maximum_attempts = 2)]
    async fn hidden(flaky: &Flaky) -> Result<usize, ApiError> {
        flaky.call().await.map_err(|_| ApiError)
    }

    let _turn = start_with("hidden: { attempt_timeout: 1s }").await;
    assert_eq!(hidden(&Flaky::always().taking(secs(5))).await, Err(ApiError));
}

#[derive(Debug, Failure)]
#[expect(clippy::upper_case_acronyms)]
enum SQL {
    Locked,
}

#[method_retry(name = "capitals", initial_interval_ms = 1)]
async fn capitals() -> Result<(), SQL> {
    Err(SQL::Locked)
}

#[test]
fn a_type_named_in_capitals_is_known() {
    assert_eq!(faults("capitals: { do_not_retry: [Locked] }").len(), 0);
    assert_eq!(faults("capitals: { do_not_retry: [Lockd] }").len(), 1);
}
