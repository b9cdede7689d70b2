//! What is left of an `anyhow::Error` without the feature `anyhow`.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Error;
use method_retry::{ApplicationFailure, RetryOptions, method_retry, retry_if_blocking};

fn declined() -> Error {
    Error::new(ApplicationFailure::non_retryable("Declined", "no funds")).context("paying")
}

/// Gives the attempts that an annotated function makes, and checks that the compiler warns of it.
macro_rules! attempts {
    ($type:ty, $error:expr $(, $($key:tt)*)?) => {{
        #[expect(deprecated)]
        #[method_retry(initial_interval_ms = 0, maximum_attempts = 3, $($($key)*)?)]
        fn fail(attempts: &mut u32) -> Result<(), $type> {
            *attempts += 1;
            Err($error)
        }
        let mut attempts = 0;
        fail(&mut attempts).unwrap_err();
        attempts
    }};
}

#[test]
fn the_attribute_reads_its_causes() {
    assert_eq!(attempts!(Error, anyhow::anyhow!("busy")), 3);
    assert_eq!(attempts!(Error, declined()), 1);
    assert_eq!(attempts!(Arc<Error>, declined().into()), 1);
    assert_eq!(
        attempts!(
            Error,
            Error::new(io::Error::from(io::ErrorKind::NotFound)),
            do_not_retry = [io::ErrorKind::NotFound]
        ),
        1
    );
}

#[test]
#[cfg_attr(debug_assertions, should_panic = "enable method-retry's feature `anyhow`")]
fn retry_if_refuses_what_it_cannot_read() {
    let options = RetryOptions::builder().initial_interval(Duration::ZERO).maximum_attempts(3);
    let error = retry_if_blocking(&options.build(), || Err::<(), _>(declined()), |_| true);
    assert_eq!(error.unwrap_err().attempts(), 1);
}
