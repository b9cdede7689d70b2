//! How the SDK reads a local activity's non-retryable types. Unlike the server, it ignores case,
//! and it looks for a timeout under the empty name.

use temporalio_common::RetryPolicy as SdkPolicy;

use crate::policy::START_TO_CLOSE;

/// Whether the policy tells the server not to retry a cut attempt.
pub(super) fn stops_at_a_cut(policy: &SdkPolicy) -> bool {
    policy.non_retryable_error_types().iter().any(|name| name == START_TO_CLOSE)
}

/// Tells the SDK the same.
pub(super) fn list_cuts_as_untyped(policy: &mut SdkPolicy) {
    if stops_at_a_cut(policy) {
        let list = [policy.non_retryable_error_types(), &[String::new()]].concat();
        policy.set_non_retryable_error_types(list);
    }
}

/// A type at which the SDK will not stop, for a failure that is to be retried. The workflow never
/// sees such a failure.
pub(crate) fn unlisted_type(name: Option<String>, listed: &[String]) -> Option<String> {
    let lowercase = name.as_deref().unwrap_or_default().to_lowercase();
    if listed.iter().any(|listed| listed.to_lowercase() == lowercase) {
        Some("method-retry:retryable".to_owned())
    } else {
        name
    }
}
