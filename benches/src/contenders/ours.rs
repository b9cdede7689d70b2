//! The operation under each way of calling this library.

use std::sync::LazyLock;

use method_retry::tower::RetryRequest;
use method_retry::{
    RetryBudget, RetryError, RetryOptions, RetryOptionsBuilder, method_retry, retry,
};

use crate::work::{
    ATTEMPT_TIMEOUT, ATTEMPTS, CAP, Fault, Reply, Script, TOTAL_TIMEOUT, WAIT, attempt, work,
};

pub fn schedule() -> RetryOptionsBuilder {
    RetryOptions::builder().initial_interval(WAIT).maximum_interval(CAP).maximum_attempts(ATTEMPTS)
}

/// Large enough that every retry of a million calls is funded.
static BUDGET: LazyLock<RetryBudget> = LazyLock::new(|| RetryBudget::new(u32::MAX));

/// Writes an annotated function for each set of extra keys.
macro_rules! annotated {
    ($($name:ident($script:ident $(, $argument:ident: $type:ty)?) $wait:expr $(, $key:ident = $value:expr)*;)*) => {$(
        #[method_retry(initial_interval = $wait, maximum_interval = CAP, maximum_attempts = ATTEMPTS $(, $key = $value)*)]
        pub async fn $name<const BYTES: usize>($script: &Script $(, $argument: $type)?) -> Reply {
            attempt!($script)
        }
    )*};
}

annotated! {
    plain(script) WAIT;
    // The same again, because a second caller would change how `plain` is compiled.
    in_scope(script) WAIT;
    with_key(script, options: &RetryOptions) WAIT, options = options;
    one_timeout(script) WAIT, attempt_timeout = ATTEMPT_TIMEOUT;
    both_timeouts(script) WAIT, attempt_timeout = ATTEMPT_TIMEOUT, total_timeout = TOTAL_TIMEOUT;
    budgeted(script) WAIT, budget = BUDGET;
    zero_wait(script) std::time::Duration::ZERO;
    zero_wait_budgeted(script) std::time::Duration::ZERO, budget = BUDGET;
}

#[method_retry(initial_interval = WAIT, maximum_interval = CAP, maximum_attempts = ATTEMPTS)]
pub async fn mutable<const BYTES: usize>(script: &mut &Script) -> Reply {
    attempt!(script)
}

#[method_retry(initial_interval_ms = 0, maximum_attempts = ATTEMPTS)]
pub fn blocking(script: &Script) -> Reply {
    script.outcome()
}

pub async fn closure<const BYTES: usize>(
    script: &Script,
    options: &RetryOptions,
) -> Result<u64, RetryError<Fault>> {
    retry(options, || work::<BYTES>(script)).await
}

#[method_retry]
pub trait Service {
    #[method_retry(initial_interval = WAIT, maximum_interval = CAP, maximum_attempts = ATTEMPTS)]
    async fn call<const BYTES: usize>(&self, script: &Script) -> Reply;
}

pub struct Direct;

impl Service for Direct {
    fn call<const BYTES: usize>(&self, script: &Script) -> impl Future<Output = Reply> {
        work::<BYTES>(script)
    }
}

impl RetryRequest<u64> for &Script {
    fn replay(&self) -> Option<Self> {
        Some(self)
    }
}
