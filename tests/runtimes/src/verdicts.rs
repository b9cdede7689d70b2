//! The registry of failure types, which the linker fills.

use std::error::Error;
use std::fmt;

use method_retry::{Failure, StopReason, retry};

use crate::support::{every, ms};

#[derive(Debug, Failure)]
#[failure(non_retryable)]
struct Declined;

impl fmt::Display for Declined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("declined")
    }
}

impl Error for Declined {}

cases! {
    async fn a_veto_is_found_in_an_erased_error() {
        let options = every(ms(1)).maximum_attempts(2).build();
        let erasures: [fn() -> Box<dyn Error>; 2] =
            [|| Declined.into(), || anyhow::Error::new(Declined).into()];
        for erased in erasures {
            let error = retry(&options, || async { Err::<(), _>(erased()) }).await.unwrap_err();
            assert_eq!((error.reason(), error.attempts()), (StopReason::NonRetryable, 1));
        }
    }
}
