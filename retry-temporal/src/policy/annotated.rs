//! The values through which a workflow names an annotation.

use std::time::Duration;

use method_retry::{AttemptError, Call, InvalidOptions, Method, Retry, RetryOptions, RetryPolicy};

/// Something whose annotation can be read: a stub's method constant, such as
/// `PaymentsStub::CHARGE`, or a call of an annotated `async fn`, which is dropped without running.
///
/// # Examples
///
/// ```
/// # use method_retry::{RetryOptions, method_retry};
/// # use method_retry_temporal::activity_options;
/// #[method_retry]
/// trait Payments {
///     #[method_retry(initial_interval_secs = 1, attempt_timeout_secs = 10)]
///     async fn charge(&self, cents: u64) -> std::io::Result<()>;
/// }
///
/// assert!(activity_options(PaymentsStub::CHARGE, &RetryOptions::default()).is_ok());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no `#[method_retry]` annotation to read",
    note = "pass a stub's constant such as `PaymentsStub::CHARGE`, or a call of an annotated `async fn` without `.await`"
)]
pub trait Annotated: Sealed {}

/// The policies leave out the installed config. A workflow must give the same result on replay, and
/// the worker that runs its activity may have another config.
pub trait Sealed {
    /// The policy without the workflow's overrides, or `None` for a method with no annotation.
    fn own_policy(&self) -> Option<Result<RetryPolicy, InvalidOptions>>;

    fn merged_policy(self, overrides: &RetryOptions) -> Result<RetryPolicy, InvalidOptions>;

    /// What the annotation makes of a cut of this attempt, if that can be told.
    fn describe_cut(&mut self, attempt: u32) -> Option<AttemptError<()>>;
}

impl<S> Annotated for Method<S> {}

impl<S> Sealed for Method<S> {
    fn own_policy(&self) -> Option<Result<RetryPolicy, InvalidOptions>> {
        self.annotation()?;
        Some(self.policy(&RetryOptions::default()).and_then(RetryPolicy::without_config))
    }

    fn merged_policy(self, overrides: &RetryOptions) -> Result<RetryPolicy, InvalidOptions> {
        self.policy(overrides)?.without_config()
    }

    fn describe_cut(&mut self, attempt: u32) -> Option<AttemptError<()>> {
        self.if_cut(attempt)
    }
}

impl<T, E, C: Call<Output = Result<T, E>>> Annotated for Retry<C> {}

impl<T, E, C: Call<Output = Result<T, E>>> Sealed for Retry<C> {
    fn own_policy(&self) -> Option<Result<RetryPolicy, InvalidOptions>> {
        Some(self.policy().and_then(RetryPolicy::without_config))
    }

    fn merged_policy(self, overrides: &RetryOptions) -> Result<RetryPolicy, InvalidOptions> {
        self.with_options(overrides).policy()?.without_config()
    }

    fn describe_cut(&mut self, attempt: u32) -> Option<AttemptError<()>> {
        Some(self.if_cut(attempt))
    }
}

/// The `maximum_retry_after` that a worker applies: its annotation's, or else the default.
pub(crate) fn longest_hint(annotation: Option<&RetryPolicy>) -> Duration {
    let default = || {
        let any = RetryOptions::builder().initial_interval(Duration::from_secs(1));
        let policy = any.validate_build_with_defaults();
        (policy.expect("an initial interval is all that a policy needs")).maximum_retry_after()
    };
    annotation.map_or_else(default, RetryPolicy::maximum_retry_after)
}
