//! Errors that have the same name, and must not be taken for each other.

use std::fmt;

use anyhow::anyhow;
use method_retry::{Failure, StopReason, method_retry};

use crate::errors::{BoxError, Fatal};
use crate::support::ApiError;

#[tokio::test(start_paused = true)]
async fn a_pattern_does_not_match_a_variant_of_another_type() {
    mod billing {
        #[derive(Debug, thiserror::Error, method_retry::Failure)]
        pub enum ApiError {
            #[error("no such invoice")]
            NotFound,
        }
    }

    assert_retried!(anyhow::Error: billing::ApiError::NotFound, do_not_retry = [ApiError::NotFound]);
}

#[tokio::test(start_paused = true)]
async fn an_error_that_prints_the_name_of_a_failure_is_not_that_failure() {
    #[derive(thiserror::Error)]
    #[error("Fatal")]
    struct Echo;

    impl fmt::Debug for Echo {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("Fatal")
        }
    }

    assert_retried!(BoxError: Echo);
}

#[tokio::test(start_paused = true)]
async fn a_boxed_report_of_either_twin_keeps_the_veto_of_its_cause() {
    #[derive(Debug, thiserror::Error, Failure)]
    #[error("twin")]
    struct Twin(#[source] Fatal);

    mod forgiving {
        #[derive(Debug, thiserror::Error, method_retry::Failure)]
        #[error("twin")]
        #[failure(retryable)]
        pub struct Twin(#[source] pub super::Fatal);
    }

    assert_retried!(anyhow::Error: forgiving::Twin(Fatal));
    assert_stopped!(BoxError: anyhow!(Twin(Fatal)));
}
