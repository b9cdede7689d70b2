//! A `Failure` that is written by hand, or that is no `Error`.

use std::time::Duration;

use method_retry::{Failure, RetryError, StopReason, method_retry, retry_blocking};

use crate::errors::Fatal;
use crate::support::ApiError::{self, NotFound};
use crate::support::{every, secs};

#[tokio::test(start_paused = true)]
async fn its_flag_is_a_veto_unless_it_says_otherwise() {
    #[derive(Debug)]
    struct Denied;

    impl Failure for Denied {
        fn failure_type(&self) -> &'static str {
            "Denied"
        }

        fn is_non_retryable(&self) -> bool {
            true
        }
    }

    assert_stopped!(Denied: Denied, retry_only = ["Denied"]);
}

#[tokio::test(start_paused = true)]
async fn the_failure_that_it_wraps_counts() {
    #[derive(Debug)]
    struct Holder(Fatal);

    impl Failure for Holder {
        fn failure_type(&self) -> &'static str {
            "Holder"
        }

        fn wrapped(&self) -> Option<&dyn Failure> {
            Some(&self.0)
        }
    }

    assert_stopped!(Holder: Holder(Fatal));
}

#[derive(Debug, Failure)]
enum NoError {
    #[failure(non_retryable)]
    Denied,
    #[failure(retry_after = 0)]
    Slow(Duration),
    Caused {
        source: ApiError,
    },
}

fn gave_up(error: impl Fn() -> NoError) -> RetryError<NoError> {
    retry_blocking(&every(1).maximum_attempts(1).build(), || Err::<(), _>(error())).unwrap_err()
}

#[tokio::test(start_paused = true)]
async fn one_that_is_no_error_keeps_its_meaning_in_an_erased_retry_error() {
    fn caused() -> RetryError<NoError> {
        gave_up(|| NoError::Caused { source: NotFound })
    }

    assert_stopped!(anyhow::Error: gave_up(|| NoError::Denied));
    assert_waits!(9, anyhow::Error: gave_up(|| NoError::Slow(secs(9))));
    assert_retried!(anyhow::Error: caused());
    assert_stopped!(anyhow::Error: caused(), do_not_retry = ["NoError::Caused"]);
    assert_stopped!(anyhow::Error: caused(), do_not_retry = ["NotFound"]);
}

#[tokio::test(start_paused = true)]
async fn a_variant_of_one_that_is_no_error_has_a_name_for_an_engine() {
    #[method_retry(initial_interval_secs = 1, do_not_retry = [NoError::Slow(_)])]
    async fn run() -> Result<(), NoError> {
        Ok(())
    }
    assert_eq!(run().policy().unwrap().do_not_retry_patterns()[0].failure_type(), Some("Slow"));
}

#[tokio::test(start_paused = true)]
async fn one_that_is_no_error_counts_behind_a_reference() {
    assert_stopped!(&'static NoError: &NoError::Denied);
}

#[tokio::test(start_paused = true)]
async fn the_causes_of_one_that_does_not_say_it_is_an_error_count() {
    #[derive(Debug, thiserror::Error)]
    #[error("silent")]
    struct Silent(#[source] Fatal);

    impl Failure for Silent {
        fn failure_type(&self) -> &'static str {
            "Silent"
        }
    }

    assert_stopped!(Silent: Silent(Fatal));
}
