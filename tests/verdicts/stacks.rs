//! An error means the same in any stack of wrappers and through any driver. The seed is fixed.

use std::error::Error;
use std::future::ready;
use std::io;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::{Request, Response};
use method_retry::tower::RetryLayer;
use method_retry::{
    Cancelled, Failure, FailureClass, RetryError, RetryOptions, StopReason, method_retry, retry,
    retry_blocking, retry_if, retry_if_blocking,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use tower::{Layer, ServiceExt, service_fn};

use crate::errors::{BoxError, Fatal};
use crate::support::{ApiError, every, ms};

/// Short, because the blocking drivers really wait for it.
const HINT: Duration = ms(1);

/// The error at the bottom of a stack.
#[derive(Clone, Copy, Debug)]
enum Root {
    Busy,
    Flagged,
    Listed,
    Hinted,
    Cancelled,
}

impl Root {
    fn error(self) -> BoxError {
        match self {
            Self::Busy => ApiError::Busy.into(),
            Self::Flagged => Fatal.into(),
            Self::Listed => ApiError::NotFound.into(),
            Self::Hinted => ApiError::Throttled(HINT).into(),
            Self::Cancelled => Cancelled.into(),
        }
    }

    /// Why a call of at most two attempts stops, and its waits.
    fn outcome(self) -> Outcome {
        match self {
            Self::Busy => (StopReason::MaximumAttempts, vec![Duration::ZERO]),
            Self::Hinted => (StopReason::MaximumAttempts, vec![HINT]),
            Self::Flagged | Self::Listed => (StopReason::NonRetryable, vec![]),
            Self::Cancelled => (StopReason::Cancelled, vec![]),
        }
    }
}

type Outcome = (StopReason, Vec<Duration>);

#[derive(Debug, thiserror::Error, Failure)]
enum Derived {
    #[error("from")]
    From(#[from] BoxError),
    #[error("named")]
    Named { source: anyhow::Error },
    #[error("eyre")]
    Eyre(#[source] eyre::Report),
    #[error(transparent)]
    Transparent(BoxError),
}

#[derive(Debug, thiserror::Error)]
enum Plain {
    #[error("boxed")]
    Boxed(#[source] BoxError),
    #[error("shared")]
    Shared(#[source] Arc<dyn Error + Send + Sync>),
    #[error("report")]
    Report(#[source] anyhow::Error),
}

/// One way to wrap an error.
#[derive(Clone, Copy, Debug)]
enum Wrap {
    From,
    NamedSource,
    EyreSource,
    Transparent,
    Source,
    SharedSource,
    ReportSource,
    AnyhowContext,
    EyreContext,
    AsContext,
    BoxedReport,
    Io,
    Box,
    Arc,
    RetryError,
    RetryErrorOfReport,
}

impl Wrap {
    const ALL: &[Self] = &[
        Self::From,
        Self::NamedSource,
        Self::EyreSource,
        Self::Transparent,
        Self::Source,
        Self::SharedSource,
        Self::ReportSource,
        Self::AnyhowContext,
        Self::EyreContext,
        Self::AsContext,
        Self::BoxedReport,
        Self::Io,
        Self::Box,
        Self::Arc,
        Self::RetryError,
        Self::RetryErrorOfReport,
    ];

    fn around(self, error: BoxError) -> BoxError {
        match self {
            Self::From => Derived::From(error).into(),
            Self::NamedSource => Derived::Named { source: anyhow::anyhow!(error) }.into(),
            Self::EyreSource => Derived::Eyre(eyre::eyre!(error)).into(),
            Self::Transparent => Derived::Transparent(error).into(),
            Self::Source => Plain::Boxed(error).into(),
            Self::SharedSource => Plain::Shared(error.into()).into(),
            Self::ReportSource => Plain::Report(anyhow::anyhow!(Plain::Boxed(error))).into(),
            Self::AnyhowContext => {
                anyhow::anyhow!(Derived::Transparent(error)).context("text").into()
            }
            Self::EyreContext => eyre::eyre!(Derived::Transparent(error)).wrap_err("text").into(),
            Self::AsContext => {
                let source = anyhow::anyhow!("text").context(Derived::From(error));
                Derived::Named { source }.into()
            }
            Self::BoxedReport => anyhow::anyhow!(Derived::From(error)).into(),
            Self::Io => io::Error::other(error).into(),
            Self::Box => Box::new(Box::new(Derived::From(error))),
            Self::Arc => Box::new(Arc::<dyn Error + Send + Sync>::from(error)),
            Self::RetryError => gave_up(error).into(),
            Self::RetryErrorOfReport => gave_up(anyhow::anyhow!(error)).into(),
        }
    }
}

fn gave_up<E: Failure>(error: E) -> RetryError<E> {
    let (once, mut error) = (every(1).maximum_attempts(1).build(), Some(error));
    retry_blocking(&once, || Err::<(), _>(error.take().unwrap())).unwrap_err()
}

/// Runs the error that `$error` makes through every driver, as a `$type`.
macro_rules! check {
    ($root:expr, $type:ty: $error:expr) => {{
        type Make<'a> = &'a dyn Fn() -> $type;

        #[method_retry(initial_interval_ms = 0, maximum_attempts = 2, do_not_retry = [ApiError::NotFound])]
        async fn annotated(error: Make<'_>) -> Result<(), $type> {
            Err(error())
        }

        #[method_retry]
        trait Remote {
            #[method_retry(initial_interval_ms = 0, maximum_attempts = 2, do_not_retry = [ApiError::NotFound])]
            async fn send(&self) -> Result<(), $type>;
        }

        impl Remote for Make<'_> {
            async fn send(&self) -> Result<(), $type> {
                Err(self())
            }
        }

        let error: Make<'_> = &|| $error;
        let (waits, expected) = (Waits::default(), $root.outcome());
        let hook = waits.hook();
        let options = every(0).maximum_attempts(2).do_not_retry(["NotFound"]).build().merge(&hook);
        let fail = || Err::<(), _>(error());
        let service = service_fn(|_| ready(fail().map(Response::new)));
        let layered = RetryLayer::new(options.clone()).layer(service);

        for (driver, outcome) in [
            ("attribute", waits.of(annotated(error).with_options(&hook).await)),
            ("stub", waits.of(RemoteStub::new(error).send().with_options(&hook).await)),
            ("retry", waits.of(retry(&options, || ready(fail())).await)),
            ("retry_if", waits.of(retry_if(&options, || ready(fail()), |_| true).await)),
            ("retry_blocking", waits.of(retry_blocking(&options, fail))),
            ("retry_if_blocking", waits.of(retry_if_blocking(&options, fail, |_| true))),
            ("layer", waits.of(layered.oneshot(Request::new(())).await)),
        ] {
            assert_eq!(outcome, expected, "{driver} with {}", stringify!($type));
        }

        let failed = annotated(error).once(1, None).await.unwrap_err();
        let outcome = as_an_engine(failed.class, failed.is_named("NotFound"));
        assert_eq!(outcome, expected, "once with {}", stringify!($type));
    }};
}

/// Collects the waits of a call.
#[derive(Default)]
struct Waits(Arc<Mutex<Vec<Duration>>>);

impl Waits {
    fn hook(&self) -> RetryOptions {
        let waits = self.0.clone();
        RetryOptions::builder().on_retry(move |it| waits.lock().unwrap().push(it.wait())).build()
    }

    fn of<T, E>(&self, result: Result<T, RetryError<E>>) -> Outcome {
        (result.err().unwrap().reason(), std::mem::take(&mut self.0.lock().unwrap()))
    }
}

/// What an engine would do with a single attempt's failure.
fn as_an_engine(class: FailureClass, listed: bool) -> Outcome {
    match class {
        FailureClass::Cancelled => Root::Cancelled.outcome(),
        FailureClass::Retryable if !listed => Root::Busy.outcome(),
        FailureClass::RetryAfter(hint) if !listed => (StopReason::MaximumAttempts, vec![hint]),
        _ => Root::Flagged.outcome(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(10),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_veto_or_hint_holds_at_any_depth(
        root in select(&[Root::Busy, Root::Flagged, Root::Listed, Root::Hinted, Root::Cancelled][..]),
        wraps in prop::collection::vec(select(Wrap::ALL), 0..8),
    ) {
        let stack = || wraps.iter().fold(root.error(), |error, wrap| wrap.around(error));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
        runtime.unwrap().block_on(async {
            check!(root, BoxError: stack());
            check!(root, anyhow::Error: anyhow::anyhow!(stack()));
            check!(root, eyre::Report: eyre::eyre!(stack()));
            check!(root, io::Error: io::Error::other(stack()));
            check!(root, Derived: Derived::Transparent(stack()));
            check!(root, RetryError<Derived>: gave_up(Derived::Transparent(stack())));
            check!(root, Rc<Derived>: Rc::new(Derived::From(stack())));
        });
    }
}
