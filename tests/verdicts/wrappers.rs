//! Wrapping never lifts a veto or hides a hint.

use std::error::Error;
use std::io::{self};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use method_retry::{ApplicationFailure, Cancelled, Failure, StopReason, method_retry, retry};

use crate::errors::{BoxError, ByHand, Fatal, Wrapper, inner, invalid};
use crate::support::ApiError::{self, Busy, CalledOff, Corrupt, NotFound, Status, Throttled};
use crate::support::{every, secs};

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

#[tokio::test(start_paused = true)]
async fn a_failure_that_is_not_send_keeps_its_meaning_in_a_box() {
    #[derive(Debug, Default, thiserror::Error, Failure)]
    #[error("local")]
    #[failure(non_retryable)]
    struct Local(std::marker::PhantomData<std::rc::Rc<()>>);

    assert_stopped!(Box<dyn Error>: Local::default());
}

#[tokio::test(start_paused = true)]
async fn every_context_counts_in_either_order() {
    assert_stopped!(anyhow::Error: anyhow!(Busy).context(Fatal));
    assert_stopped!(anyhow::Error: anyhow!(Fatal).context(Busy));
    assert_stopped!(anyhow::Error: anyhow!("text").context(Fatal).context(Busy));
    assert_stopped!(anyhow::Error: anyhow!("text").context(Busy).context(Fatal));
    assert_stopped!(anyhow::Error: anyhow!("text").context(NotFound).context(ByHand), do_not_retry = ["NotFound"]);
    assert_retried!(anyhow::Error: anyhow!(Fatal).context(ApplicationFailure::new("Busy", "later")));
    assert_waits!(9, anyhow::Error: anyhow!(Throttled(secs(9))).context(Throttled(secs(5))));
    assert_waits!(9, anyhow::Error: anyhow!(Throttled(secs(5))).context(Throttled(secs(9))));
}

#[tokio::test(start_paused = true)]
async fn pointers_and_payloads_are_followed() {
    #[derive(Debug, thiserror::Error)]
    #[error("shared")]
    struct Shared(#[source] Arc<dyn Error + Send + Sync>);

    assert_stopped!(Rc<Fatal>: Fatal);
    assert_stopped!(Rc<ApiError>: NotFound, do_not_retry = [NotFound]);
    assert_stopped!(Rc<dyn Error>: Rc::new(Fatal) as Rc<dyn Error>);
    assert_stopped!(Arc<dyn Error + Send + Sync>: BoxError::from(Fatal));
    assert_stopped!(Rc<Wrapper<Fatal>>: Wrapper(Fatal));
    assert_stopped!(Arc<Wrapper<Fatal>>: Wrapper(Fatal));
    assert_stopped!(io::Error: io::Error::other(anyhow!(Fatal)));
    assert_stopped!(io::Error: io::Error::other(anyhow!(Fatal).context("text")));
    assert_stopped!(Shared: Shared(Arc::new(Fatal)));
    assert_stopped!(anyhow::Error: Shared(Arc::new(Fatal)));
    assert_stopped!(anyhow::Error: Shared(Arc::new(NotFound)), do_not_retry = [NotFound]);
    assert_stopped!(anyhow::Error: Arc::new(Fatal));
    assert_stopped!(anyhow::Error: Box::new(Fatal));
    assert_stopped!(anyhow::Error: Arc::new(io::Error::other(Fatal)));
    assert_stopped!(BoxError: anyhow!(Fatal));
    assert_stopped!(BoxError: anyhow!(NotFound), do_not_retry = [ApiError::NotFound]);
    assert_stopped!(BoxError: anyhow!(NotFound), do_not_retry = ["NotFound"]);
    assert_retried!(BoxError: anyhow!("Fatal"));
}

#[tokio::test(start_paused = true)]
async fn a_failure_that_is_no_error_counts_in_a_report() {
    #[derive(Debug, Failure)]
    #[failure(non_retryable)]
    struct Declined;

    impl std::fmt::Display for Declined {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("declined")
        }
    }

    assert_stopped!(anyhow::Error: anyhow!(Declined));
    assert_stopped!(anyhow::Error: anyhow!(Declined).context("paying"));
    assert_stopped!(anyhow::Error: anyhow!(Busy).context(Declined));
}

#[cfg(feature = "eyre")]
#[tokio::test(start_paused = true)]
async fn eyre_is_searched_as_anyhow_is() {
    use eyre::{Report, eyre};

    assert_stopped!(Report: Fatal);
    assert_stopped!(Report: eyre!(Fatal).wrap_err("text"));
    assert_stopped!(Report: eyre!(Busy).wrap_err(Fatal).wrap_err("text"));
    assert_stopped!(Report: eyre!("text").wrap_err(NotFound), do_not_retry = [NotFound]);
    assert_stopped!(Report: eyre!("text").wrap_err(NotFound), do_not_retry = ["NotFound"]);
    assert_retried!(Report: eyre!(Busy).wrap_err("text"), do_not_retry = [NotFound]);
    assert_stopped!(io::Error: io::Error::other(eyre!(Fatal)));
    assert_cancelled!(Report: eyre!(Cancelled).wrap_err("text"));
    assert_waits!(9, Report: eyre!(Busy).wrap_err(Throttled(secs(9))));
}

#[tokio::test(start_paused = true)]
async fn the_errors_of_the_library_show_through_a_transparent_variant() {
    #[derive(Debug, thiserror::Error)]
    #[error(transparent)]
    struct Clear<E>(E);

    fn declined() -> ApplicationFailure {
        ApplicationFailure::non_retryable("Declined", "no")
    }

    fn busy() -> ApplicationFailure {
        ApplicationFailure::new("Busy", "later")
    }

    assert_cancelled!(Clear<Cancelled>: Clear(Cancelled));
    assert_stopped!(anyhow::Error: Clear(declined()));
    assert_stopped!(anyhow::Error: Clear(declined().with_cause(Busy)));
    assert_stopped!(anyhow::Error: Clear(busy()), do_not_retry = ["Busy"]);
    assert_waits!(9, anyhow::Error: Clear(busy().with_retry_after(secs(9))));
    assert_stopped!(anyhow::Error: Clear(inner(Corrupt, every(1))));
    assert_stopped!(anyhow::Error: Clear(invalid()));
    assert_stopped!(anyhow::Error: Clear(invalid().into_inner()));
    assert_stopped!(anyhow::Error: Clear(invalid().invalid_options().unwrap().clone()));
}
