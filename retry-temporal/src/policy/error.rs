//! The error of a policy that cannot go to the server.

use std::borrow::Cow;

use method_retry::{Failure, InvalidOptions, PolicyField, PolicyLayer, RetryPolicy};

/// The policy is invalid, or asks for something that Temporal cannot do. The message names the
/// field and says what to write instead.
///
/// In a workflow, `?` turns it into a non-retryable failure of type `InvalidOptions`.
///
/// # Examples
///
/// ```
/// use std::time::Duration;
///
/// use method_retry::{Jitter, RetryOptions, method_retry};
/// use method_retry_temporal::activity_options;
///
/// #[method_retry(initial_interval_secs = 1, jitter = Jitter::Full)]
/// async fn sync() -> std::io::Result<()> {
///     Ok(())
/// }
///
/// let overrides = RetryOptions::builder().attempt_timeout(Duration::from_secs(10));
/// let error = activity_options(sync(), &overrides.clone().build()).unwrap_err();
/// assert_eq!(error.field(), "jitter");
/// assert!(activity_options(sync(), &overrides.jitter(Jitter::None).build()).is_ok());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Failure)]
#[error(transparent)]
#[failure(non_retryable, rename = "InvalidOptions")]
pub struct PolicyError(Kind);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Kind {
    #[error(transparent)]
    Invalid(InvalidOptions),
    #[error("Temporal cannot honour `{}` ({layer}): {reason}", .field.name())]
    Unsupported { field: PolicyField, layer: PolicyLayer, reason: Cow<'static, str> },
}

impl PolicyError {
    pub(super) fn unsupported(
        policy: &RetryPolicy,
        field: PolicyField,
        reason: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self(Kind::Unsupported { field, layer: policy.layer_of(field), reason: reason.into() })
    }

    /// The name of the field or attribute key at fault.
    #[must_use]
    pub fn field(&self) -> &'static str {
        match &self.0 {
            Kind::Invalid(invalid) => invalid.field(),
            Kind::Unsupported { field, .. } => field.name(),
        }
    }
}

impl From<InvalidOptions> for PolicyError {
    fn from(invalid: InvalidOptions) -> Self {
        Self(Kind::Invalid(invalid))
    }
}
